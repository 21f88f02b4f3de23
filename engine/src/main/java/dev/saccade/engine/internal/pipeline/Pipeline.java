package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.ClassBoundaries;
import dev.saccade.engine.internal.belief.HintPainter;
import dev.saccade.engine.internal.belief.LateObservation;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.cost.NetworkLatency;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.network.BackgroundProbes;
import dev.saccade.engine.internal.network.PendingInference;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.internal.render.ConfidenceTable;
import dev.saccade.engine.internal.render.LabelRenderer;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.select.WindowSearch;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Stage;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * The steps from a frame's pixels to its labels, with their workspaces for one frame size and one thread. {@link
 * #segment} is the whole method, and {@code docs/architecture.md} defines its terms.
 */
final class Pipeline implements FrameSegmenter {
    private final ModelInfo model;
    private final Settings settings;
    private final Size grid;
    /** The current frame on the grid, as three planes of 8-bit Lab. */
    private final byte[][] lab;

    private final ChangeDetector changeDetector;
    private final MotionEstimator motionEstimator;
    private final ClassBoundaries boundaries;
    private final BeliefFilter filter;
    private final WindowSearch windows;
    private final ProbeScorer windowScorer;
    private final ProbeScorer wholeFrameScorer;
    private final CostModel costModel;
    private final ProbeScheduler scheduler;
    private final ProbeDispatcher dispatcher;
    private final HintPainter hintPainter;
    private final LabelRenderer renderer;
    private final ConfidenceTable confidence;

    /** Allocates the workspaces for frames of the size {@code source}. */
    Pipeline(
            ModelInfo model,
            Settings settings,
            Size source,
            ProbeScorer.Factory scorers,
            ProbeRunner runner,
            Refiner refiner,
            BackgroundProbes background,
            NetworkLatency latency,
            ConfidenceTable confidence) {
        this.settings = settings;
        this.confidence = confidence;
        this.model = model;
        windows = new WindowSearch(model, model.workingSize(source));
        grid = windows.grid();
        lab = new byte[3][grid.area()];
        changeDetector = new ChangeDetector(grid);
        motionEstimator = new MotionEstimator(grid);
        boundaries = new ClassBoundaries(grid);
        filter = new BeliefFilter(grid, model.contextPixels() / 2);
        windowScorer = scorers.create(windows);
        wholeFrameScorer = ProbeScorer.wholeFrame(windows);
        costModel = new CostModel(latency, source);
        scheduler = new ProbeScheduler(windows, costModel, model.mirror(), settings.polish());
        dispatcher = new ProbeDispatcher(runner, refiner, background, costModel);
        hintPainter = new HintPainter(grid);
        renderer = new LabelRenderer(grid, source);
    }

    @Override
    public <T> FrameResult<T> segment(FrameJob job, Function<FrameLabels, T> output) {
        Stopwatch stopwatch = job.stopwatch;
        SplittableRandom random = job.camera.nextFrame();
        TemporalState temporal = job.camera.temporalStateFor(model, job.frame.source(), grid);
        job.frame.toLab(grid, lab);
        job.costs.decoded(stopwatch.lap(Stage.DECODE));

        // 1. Carry the belief forward along the optical flow.
        Posterior posterior = carry(job, temporal);
        scheduler.startFrame(job, temporal);

        // 2. Fuse the background probe's observation, if it has arrived or the policy says to wait for it. One that
        // would only hold up the next background probe is fused after step 4 instead.
        Optional<LateObservation> arrived = dispatcher.collect(job, temporal, scheduler.decide(job, temporal));
        Optional<LateObservation> postponed = arrived.filter(late -> shouldSubmitBeforeFusing(job, temporal, late));
        if (arrived.isPresent() && postponed.isEmpty()) {
            posterior = fuseLate(job, temporal, posterior, arrived.get());
        }
        scheduler.refreshIfStale(job, temporal, postponed);

        ProbeScorer scorer = startScoring(job, temporal, posterior);
        while (true) {
            // 3. Score by Active MAP, and ask the budget's policy whether to stop, run a probe now or submit one.
            Optional<ProbeScheduler.Planned> next = scheduler.next(job, temporal, scorer, posterior, random);
            if (next.isEmpty()) {
                break;
            }
            // 4. Run the probe and fuse it, or submit it for a later frame to fuse. Then go back to 3.
            posterior = probe(job, temporal, posterior, next.get());
        }
        ProbeScorer.Result scoring = scorer.finish();

        if (postponed.isPresent()) {
            posterior = fuseLate(job, temporal, posterior, postponed.get());
        }
        temporal.probes().pending().ifPresent(pending -> refineFlowIfTime(job, temporal, pending.flow(), false));

        // 5. Apply the hints, and polish by PROX-LP.
        ProbabilityMap hinted =
                hintPainter.paint(posterior.toProbabilityMap(), temporal.hints().active(), lab);

        T result = output.apply(draw(hinted));
        job.costs.wroteOutput(stopwatch.lap(Stage.ENCODE));
        costModel.learn(job.costs, stopwatch.totalMs(), job.policy.deadlineMs());
        return new FrameResult<>(
                result,
                (double) (job.spentPixels + job.collectedPixels) / windows.maxPixels(),
                scoring.samples(),
                job.polishSteps,
                Optional.of(() -> internals(job, temporal, scoring, hinted)));
    }

    /** Warps the belief and the hints to this frame, or clears them at a scene cut. */
    private Posterior carry(FrameJob job, TemporalState temporal) {
        Optional<AccumulatedFlow> sinceProbe = temporal.probes().pending().map(PendingInference::flow);
        // The finer flow is worth its time only when errors add up over frames, as they do for a background probe.
        BooleanSupplier fineFlow = () -> sinceProbe.isPresent() && job.policy.allowsFineFlow(job.stopwatch.elapsedMs());
        Optional<Motion> motion = settings.reuse() && !temporal.belief().isEmpty()
                ? motionEstimator.estimate(
                        temporal.previousFrame(),
                        lab,
                        changeDetector.detect(temporal.previousFrame().lab(), lab),
                        boundaries.findIn(temporal.belief().cells()),
                        fineFlow)
                : Optional.empty();
        double elapsedSeconds = temporal.advanceTo(job.captureNanos);
        Posterior posterior;
        if (motion.isPresent()) {
            posterior = filter.carry(temporal.belief(), motion.get(), elapsedSeconds, sinceProbe);
            temporal.belief().advanceAge();
            temporal.hints().advance(motion.get().coarse());
            motionEstimator.remember(temporal.previousFrame(), lab, motion.get());
        } else {
            posterior = filter.reset(temporal.belief());
            temporal.hints().clear();
            temporal.probes().cancelPending();
            motionEstimator.rememberWithoutMotion(temporal.previousFrame(), lab);
        }
        job.stopwatch.lap(Stage.CARRY);
        job.costs.carriedAt(job.stopwatch.totalMs());
        return posterior;
    }

    /**
     * An observation of the whole frame hardly changes where to look next. If the next probe goes to the background
     * too, submitting it first keeps the network busy during the fusion.
     */
    private boolean shouldSubmitBeforeFusing(FrameJob job, TemporalState temporal, LateObservation arrived) {
        return arrived.observation().box().size().equals(grid)
                && scheduler.decide(job, temporal) instanceof Decision.Submit;
    }

    /** With no belief yet, or a budget for the whole frame, there is no window to choose. */
    private ProbeScorer startScoring(FrameJob job, TemporalState temporal, Posterior posterior) {
        ProbeScorer scorer = posterior.isEmpty() || job.policy.alwaysWholeFrame() ? wholeFrameScorer : windowScorer;
        scorer.start(posterior, lab, temporal);
        job.costs.selected(job.stopwatch.lap(Stage.REGIONS));
        return scorer;
    }

    /** Returns the prior itself if the probe was aborted, or has gone to the background. */
    private Posterior probe(FrameJob job, TemporalState temporal, Posterior prior, ProbeScheduler.Planned planned) {
        if (!(planned.decision() instanceof Decision.RunNow runNow)) {
            dispatcher.submit(job, temporal, planned.probe(), lab);
            return prior;
        }
        Optional<Observation> observation = dispatcher.run(job, temporal, planned.probe(), runNow);
        if (observation.isEmpty()) {
            return prior;
        }
        Posterior posterior = filter.fuse(prior, observation.get());
        job.costs.fused(observation.get().box().size().area(), job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    private Posterior fuseLate(FrameJob job, TemporalState temporal, Posterior prior, LateObservation late) {
        refineFlowIfTime(job, temporal, late.flow(), true);
        Posterior posterior = filter.fuseLate(prior, late);
        dispatcher.recycle(late);
        job.costs.fusedLate(job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    /** One frame of flow was already refined when it was computed; only longer chains need it. */
    private void refineFlowIfTime(FrameJob job, TemporalState temporal, AccumulatedFlow flow, boolean thenFuse) {
        if (flow.frames() > 1 && job.policy.allowsFlowRefinement(scheduler.snapshot(job, temporal), thenFuse)) {
            flow.refine(motionEstimator, lab);
            job.stopwatch.lap(Stage.CARRY);
        }
    }

    private FrameLabels draw(ProbabilityMap map) {
        return new FrameLabels(
                renderer.draw(ScoreGrid.of(map)),
                settings.confidence() ? Optional.of(new GreyImage(grid, confidence.of(map))) : Optional.empty());
    }

    private FrameResult.Internals internals(
            FrameJob job, TemporalState temporal, ProbeScorer.Result scoring, ProbabilityMap map) {
        return new FrameResult.Internals(
                List.copyOf(job.probedBoxes),
                scoring.regions().map(ProbeScorer.Regions::picture),
                new GreyImage(grid, confidence.of(map)),
                new GreyImage(grid, temporal.belief().age()),
                scoring.regions().flatMap(ProbeScorer.Regions::mostInformativeCell),
                temporal.hints().active());
    }
}
