package dev.saccade.bench;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.belief.Upsampler;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.MaskPng;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Eye;
import dev.saccade.engine.probe.Probe;
import dev.saccade.engine.probe.ProbeChooser;
import dev.saccade.engine.probe.Recent;
import dev.saccade.engine.probe.Stage;
import dev.saccade.engine.probe.Stopwatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The plain model on a frame scaled down until the whole step fits the budget. */
final class ScaledDown implements Contender {
    private final ModelInfo model;
    private final Budget budget;
    private final Frame frame = new Frame();
    private final MaskPng png = new MaskPng();
    private final Eye eye;
    private final Recent encodeMs = new Recent(2);
    private final Map<List<Size>, Upsampler> upsamplers = new HashMap<>();
    private final Map<Size, ProbeChooser> choosers = new HashMap<>();
    private byte[] mask = new byte[0];

    ScaledDown(Network network, Budget budget) {
        this.budget = budget;
        model = network.info();
        eye = new Eye(network, System::nanoTime, null);
        eye.time(frame);
    }

    @Override
    public Segmentation segment(CameraState camera, byte[] image) {
        Stopwatch stopwatch = new Stopwatch(System::nanoTime);
        frame.decode(image, model::workingSize);
        ProbeChooser chooser = choosers.computeIfAbsent(frame.working(), working -> new ProbeChooser(model, working));
        stopwatch.lap(Stage.DECODE);
        // The same 3% in hand as Saccade's plan keeps.
        int pixels = budget instanceof Budget.Time time
                ? eye.cost().pixelsWithin(0.97 * time.milliseconds() - stopwatch.elapsedMs() - encodeMs.forecast())
                : (int) (Contender.share(budget, 0) * chooser.mostPixels());
        Probe probe = chooser.whole(Math.max(pixels, chooser.leastPixels()));
        Scores scores = Objects.requireNonNull(eye.look(frame, probe, Network.Runner.NO_LIMIT));
        stopwatch.lap(Stage.MODEL);
        Size source = frame.source();
        mask = mask.length < source.area() ? new byte[source.area()] : mask;
        upsamplers
                .computeIfAbsent(List.of(scores.size(), source), sizes -> new Upsampler(scores.size(), source))
                .draw(scores.field(), mask);
        byte[] encoded = png.encode(source, mask);
        encodeMs.add(stopwatch.lap(Stage.ENCODE));
        return new Segmentation(
                source,
                encoded,
                null,
                stopwatch.totalMs(),
                stopwatch.stagesMs(),
                (double) probe.input().area() / chooser.mostPixels(),
                0,
                0);
    }

    @Override
    public void close() {
        eye.close();
        frame.close();
    }
}
