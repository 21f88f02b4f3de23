package dev.saccade.engine;

import dev.saccade.engine.belief.Confidence;
import dev.saccade.engine.belief.HintBrush;
import dev.saccade.engine.belief.Outline;
import dev.saccade.engine.belief.Polish;
import dev.saccade.engine.belief.RegionCrf;
import dev.saccade.engine.belief.Tracker;
import dev.saccade.engine.belief.Upsampler;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.GreyPng;
import dev.saccade.engine.image.MaskPng;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.motion.Motion;
import dev.saccade.engine.motion.MotionFinder;
import dev.saccade.engine.probe.Attention;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Eye;
import dev.saccade.engine.probe.Gaze;
import dev.saccade.engine.probe.Plan;
import dev.saccade.engine.probe.Probe;
import dev.saccade.engine.probe.ProbeChooser;
import dev.saccade.engine.probe.Stage;
import dev.saccade.engine.probe.Stopwatch;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/** The steps from a decoded frame to its mask, with their workspaces, for one frame size and one thread. */
final class Pipeline {
    /** A frame has time to spare if its coarse motion is known within this share of its budget. */
    private static final double EARLY = 0.2;

    private final ModelInfo model;
    private final Settings settings;
    private final Size source;
    private final Size grid;
    private final Gaze.Bench bench;
    private final Outline outline;

    private final Attention attention;
    private final Polish polish;
    private final GreyPng png;
    private final MaskPng maskPng = new MaskPng();
    private final byte[] mask;
    private final HintBrush brush;
    private final Confidence confidence;
    private Upsampler upsampler;
    private Supplier<Optional<Insight>> lastInsight = Optional::empty;

    Pipeline(
            ModelInfo model,
            Settings settings,
            Frame frame,
            Eye eye,
            GreyPng png,
            Confidence confidence,
            Function<Size, Attention> attentionFor) {
        this.model = model;
        this.settings = settings;
        this.png = png;
        source = frame.source();
        grid = frame.working().half();
        bench = new Gaze.Bench(
                frame,
                new byte[3][grid.area()],
                eye,
                new MotionFinder(grid),
                new Tracker(grid),
                new ProbeChooser(model, frame.working()),
                new Plan(source));
        outline = new Outline(grid);

        attention = attentionFor.apply(grid);
        polish = new Polish(
                grid,
                Objects.requireNonNullElse(settings.tuning(), model.tuning()).polish());
        brush = new HintBrush(grid);
        this.confidence = confidence;
        mask = new byte[source.area()];
        upsampler = new Upsampler(grid, source);
    }

    Segmentation segment(CameraState camera, Budget budget, Stopwatch stopwatch) {
        if (budget instanceof Budget.Full && !settings.reuse() && !settings.polish()) {
            return plainModel(stopwatch);
        }
        CameraState.Track track = camera.track(model.id(), source, grid);
        bench.frame().toLab(grid, bench.lab());
        stopwatch.lap(Stage.DECODE);

        double budgetMs = budget instanceof Budget.Time time ? time.milliseconds() : Double.POSITIVE_INFINITY;
        // An answer from the background is carried far, and leaves this thread time to do it well.
        carry(track, () -> track.ledger().drift() != null && stopwatch.elapsedMs() < EARLY * budgetMs);
        stopwatch.lap(Stage.CARRY);

        SplittableRandom random = camera.nextFrame();
        Gaze gaze = new Gaze(bench, track.belief(), track.ledger(), budget, stopwatch, random);
        Attention.Outcome outcome = attend(gaze, camera, budget, random);
        gaze.finish();

        long[] view = bench.tracker().view();
        camera.hints().forEach(hint -> brush.paint(hint, view, bench.lab()));
        double polishShare = settings.polish()
                ? bench.plan()
                        .polishShare(
                                budgetMs, stopwatch.elapsedMs(), gaze.fused().cells() > 0)
                : 0;
        int polishSteps = 0;
        if (polishShare > 0) {
            double endMs = bench.plan().polishEndMs(budgetMs);
            polishSteps = polish.apply(
                    view,
                    track.belief(),
                    bench.lab(),
                    outcome.regions(),
                    polishShare,
                    () -> stopwatch.elapsedMs() < endMs);
            stopwatch.lap(Stage.POLISH);
        }

        byte[] maskPng = draw(Upsampler.of(view), grid);
        byte[] confidencePng = settings.confidence()
                ? png.encode(grid, confidence.of(view, track.belief().variance(), grid.area()), source)
                : null;
        stopwatch.lap(Stage.ENCODE);
        bench.plan().learn(stopwatch, budget, gaze.fused(), polishShare);
        lastInsight = () -> Optional.of(insight(track, gaze, outcome));
        return new Segmentation(
                source,
                maskPng,
                confidencePng,
                stopwatch.totalMs(),
                stopwatch.stagesMs(),
                gaze.observed(),
                outcome.samples(),
                polishSteps);
    }

    private Attention.Outcome attend(Gaze gaze, CameraState camera, Budget budget, SplittableRandom random) {
        if (gaze.belief().isBlank() || (budget instanceof Budget.Full && gaze.canAfford())) {
            gaze.probe(bench.chooser()::whole);
            return Attention.Outcome.PLAIN;
        }
        return attention.attend(gaze, camera, random);
    }

    private Segmentation plainModel(Stopwatch stopwatch) {
        stopwatch.lap(Stage.DECODE);
        Probe whole = bench.chooser().whole(Integer.MAX_VALUE);
        Scores scores = Objects.requireNonNull(bench.eye().look(bench.frame(), whole, Network.Runner.NO_LIMIT));
        stopwatch.lap(Stage.MODEL);
        byte[] maskPng = draw(scores.field(), scores.size());
        byte[] confidencePng = settings.confidence()
                ? png.encode(grid, confidence.of(bench.eye().read(scores, whole).cells(), null, grid.area()), source)
                : null;
        stopwatch.lap(Stage.ENCODE);
        lastInsight = Optional::empty;
        return new Segmentation(source, maskPng, confidencePng, stopwatch.totalMs(), stopwatch.stagesMs(), 1, 0, 0);
    }

    /** How the last frame went, read from the workspaces. */
    Optional<Insight> insight() {
        return lastInsight.get();
    }

    private Insight insight(CameraState.Track track, Gaze gaze, Attention.Outcome outcome) {
        RegionCrf regions = outcome.regions();
        return new Insight(
                grid,
                gaze.looks(),
                regions == null ? null : regions.toPng(png),
                png.encode(
                        grid,
                        confidence.of(bench.tracker().view(), track.belief().variance(), grid.area()),
                        grid.half()),
                png.encode(grid, track.belief().age()),
                regions == null ? null : regions.cellIn(outcome.question()),
                track.hints().active());
    }

    private void carry(CameraState.Track track, BooleanSupplier hasTime) {
        Motion motion = settings.reuse() && !track.belief().isBlank()
                ? bench.motion()
                        .find(
                                track.last(),
                                bench.lab(),
                                outline.trace(track.belief().cells()),
                                hasTime)
                : null;
        if (motion != null) {
            bench.tracker().carry(track.belief(), motion, track.ledger().drift());
            track.hints().advance(motion.coarse());
        } else {
            track.belief().forget();
            track.ledger().dropPending();
            track.hints().cut();
        }
        bench.motion().remember(track.last(), bench.lab(), motion);
    }

    private byte[] draw(Upsampler.Field field, Size size) {
        if (!upsampler.grid().equals(size)) {
            upsampler = new Upsampler(size, source);
        }
        upsampler.draw(field, mask);
        return maskPng.encode(source, mask);
    }
}
