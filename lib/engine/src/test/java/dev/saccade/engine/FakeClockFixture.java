package dev.saccade.engine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.probe.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** One camera and its segmenter, on a clock that only the network moves. Background probes run when a test says. */
abstract class FakeClockFixture {
    final List<String> warnings = new ArrayList<>();
    ManualExecutor background;
    final CameraState camera = new CameraState("test");
    FakeNetwork network;
    Segmenter segmenter;
    int frame;

    void start(Size fixedInput) {
        network = new FakeNetwork(fixedInput, 2);
        start(Settings.DEFAULT, network.clock::get);
    }

    void start(Settings settings, LongSupplier clock) {
        close();
        background = new ManualExecutor();
        segmenter = new Segmenter(
                network,
                settings,
                new InferenceThreads(background, 1),
                true,
                new PriceController(),
                clock,
                warnings::add);
        segmenter.timeNetwork();
        network.calls.clear();
    }

    void finishBackgroundProbes() {
        while (!background.isIdle()) {
            background.runNext();
        }
    }

    List<Segmentation> run(int frames, String budget) {
        return Stream.generate(() -> segmenter.segment(
                        camera,
                        Panorama.SIZE,
                        Panorama.at(frame),
                        Budget.parse(budget),
                        frame++ * Panorama.LONG_GAP_NANOS))
                .limit(frames)
                .toList();
    }

    @AfterEach
    void close() {
        if (segmenter != null) {
            segmenter.close();
        }
    }
}
