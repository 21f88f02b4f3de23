package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.ClassBoundaries;
import dev.saccade.engine.internal.belief.ClassMap;
import dev.saccade.engine.internal.belief.HintPainter;
import dev.saccade.engine.internal.belief.LateObservation;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.RegionLabels;
import dev.saccade.engine.internal.budget.BudgetPolicy;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.cost.NetworkLatency;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.network.BackgroundProbes;
import dev.saccade.engine.internal.network.PendingInference;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.refine.ProxLpRefiner;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.internal.render.ConfidenceTable;
import dev.saccade.engine.internal.render.LabelRenderer;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.select.WindowSearch;
import dev.saccade.engine.internal.state.Track;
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
    private final Refiner refiner;
    private final LabelRenderer renderer;
    private final ConfidenceTable confidence;

    /** Allocates the workspaces for frames of the size {@code source}. */
    Pipeline(
            ModelInfo model,
            Settings settings,
            Size source,
            ProbeScorer.Factory scorers,
            ProbeRunner runner,
            BackgroundProbes background,
            NetworkLatency latency,
            ConfidenceTable confidence) {
        this.settings = settings;
        this.confidence = confidence;
        this.model = model;
        windows = new WindowSearch(model, model.workingSize(source));
        grid = windows.grid();
        lab = new byte[3][grid.area()];
        motionEstimator = new MotionEstimator(grid);
        boundaries = new ClassBoundaries(grid);
        filter = new BeliefFilter(grid, model.contextPixels() / 2);
        windowScorer = scorers.create(windows);
        wholeFrameScorer = ProbeScorer.wholeFrame(windows);
        costModel = new CostModel(latency, source);
        scheduler = new ProbeScheduler(windows, costModel, model.mirror(), settings.polish());
        dispatcher = new ProbeDispatcher(runner, background, costModel);
        hintPainter = new HintPainter(grid);
        refiner =
                new ProxLpRefiner(grid, settings.tuning().orElse(model.tuning()).polish());
        renderer = new LabelRenderer(grid, source);
    }

    @Override
    public <T> FrameResult<T> segment(FrameJob job, Function<FrameLabels, T> output) {
        Stopwatch stopwatch = job.stopwatch;
        SplittableRandom random = job.camera.nextFrame();
        Track track = job.camera.trackFor(model, job.frame.source(), grid);
        job.frame.toLab(grid, lab);
        job.costs.decoded(stopwatch.lap(Stage.DECODE));

        // 1. Carry the belief forward along the optical flow.
        Posterior posterior = carry(job, track);
        scheduler.startFrame(job, track);

        // 2. Fuse the background probe's observation, if it has arrived or the policy says to wait for it.
        Optional<LateObservation> arrived = dispatcher.collect(job, track, scheduler.decide(job, track));
        boolean postponed = arrived.isPresent() && shouldSubmitBeforeFusing(job, track, arrived.get());
        if (!postponed) {
            posterior = arrived.isPresent() ? fuseLate(job, track, posterior, arrived.get()) : posterior;
            scheduler.refreshIfStale(job, track);
        }

        ProbeScorer scorer = posterior.isEmpty() || job.policy.alwaysWholeFrame() ? wholeFrameScorer : windowScorer;
        scorer.start(posterior, lab, track);
        job.costs.selected(stopwatch.lap(Stage.REGIONS));
        while (scheduler.decide(job, track) instanceof Decision.MakeProbe) {
            // 3. Score by Active MAP. That takes time, so the policy is asked again for the size of the probe.
            Optional<ProbeScorer.Ranking> ranking = scorer.score(posterior, job.probedBoxes, random);
            if (ranking.isEmpty() || !(scheduler.decide(job, track) instanceof Decision.MakeProbe decision)) {
                break;
            }
            Probe probe = scheduler.choose(job, track, decision, ranking.get(), random);
            job.costs.selected(stopwatch.lap(Stage.SELECT));

            // 4. Run the probe and fuse it, or submit it for a later frame to fuse. Then go back to 3.
            if (decision instanceof Decision.RunNow runNow) {
                Optional<Observation> observation = dispatcher.run(job, track, probe, runNow);
                posterior = observation.isPresent() ? fuse(job, posterior, observation.get()) : posterior;
            } else {
                dispatcher.submit(job, track, probe, lab);
            }
        }
        job.costs.selected(stopwatch.lap(Stage.SELECT));
        ProbeScorer.Result scoring = scorer.finish();
        job.costs.solvedFinalMap(stopwatch.lap(Stage.SELECT));

        posterior = postponed ? fuseLate(job, track, posterior, arrived.orElseThrow()) : posterior;
        track.probes().pending().ifPresent(pending -> refineFlowIfTime(job, track, pending.flow(), false));

        // 5. Apply the hints, and polish by PROX-LP.
        ClassMap hinted =
                hintPainter.paint(posterior.toClassMap(), track.hints().active(), lab);
        Refiner.Result polished = polish(job, track, hinted, scoring.regionLabels());

        T result = output.apply(draw(polished.map()));
        job.costs.wroteOutput(stopwatch.lap(Stage.ENCODE));
        costModel.learn(job.costs, stopwatch.totalMs(), job.policy.deadlineMs());
        return new FrameResult<>(
                result,
                (double) (job.spentPixels + job.collectedPixels) / windows.maxPixels(),
                scoring.samples(),
                polished.steps(),
                Optional.of(() -> internals(job, track, scoring, polished.map())));
    }

    /** Warps the belief and the hints to this frame, or clears them at a scene cut. */
    private Posterior carry(FrameJob job, Track track) {
        Optional<AccumulatedFlow> sinceProbe = track.probes().pending().map(PendingInference::flow);
        // The finer flow is worth its time only when errors add up over frames, as they do for a background probe.
        BooleanSupplier fineFlow = () -> sinceProbe.isPresent() && job.policy.allowsFineFlow(job.stopwatch.elapsedMs());
        Optional<Motion> motion = settings.reuse() && !track.belief().isEmpty()
                ? motionEstimator.estimate(
                        track.previousFrame(),
                        lab,
                        boundaries.findIn(track.belief().cells()),
                        fineFlow)
                : Optional.empty();
        double elapsedSeconds = track.advanceTo(job.captureNanos);
        Posterior posterior;
        if (motion.isPresent()) {
            posterior = filter.carry(track.belief(), motion.get(), elapsedSeconds, sinceProbe);
            track.hints().advance(motion.get().coarse());
            motionEstimator.remember(track.previousFrame(), lab, motion.get());
        } else {
            posterior = filter.reset(track.belief());
            track.hints().clear();
            track.probes().cancelPending();
            motionEstimator.rememberWithoutMotion(track.previousFrame(), lab);
        }
        job.stopwatch.lap(Stage.CARRY);
        job.costs.carriedAt(job.stopwatch.totalMs());
        return posterior;
    }

    /**
     * An observation of the whole frame hardly changes where to look next. If the next probe goes to the background
     * too, submitting it first keeps the network busy during the fusion.
     */
    private boolean shouldSubmitBeforeFusing(FrameJob job, Track track, LateObservation arrived) {
        return arrived.observation().box().size().equals(grid)
                && scheduler.decide(job, track) instanceof Decision.Submit;
    }

    private Posterior fuse(FrameJob job, Posterior prior, Observation observation) {
        Posterior posterior = filter.fuse(prior, observation);
        job.costs.fused(observation.box().size().area(), job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    private Posterior fuseLate(FrameJob job, Track track, Posterior prior, LateObservation late) {
        refineFlowIfTime(job, track, late.flow(), true);
        Posterior posterior = filter.fuseLate(prior, late);
        dispatcher.recycle(late);
        job.costs.fusedLate(job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    /** One frame of flow was already refined when it was computed; only longer chains need it. */
    private void refineFlowIfTime(FrameJob job, Track track, AccumulatedFlow flow, boolean thenFuse) {
        if (flow.frames() > 1 && job.policy.allowsFlowRefinement(scheduler.snapshot(job, track), thenFuse)) {
            flow.refine(motionEstimator, lab);
            job.stopwatch.lap(Stage.CARRY);
        }
    }

    private Refiner.Result polish(FrameJob job, Track track, ClassMap map, RegionLabels regionLabels) {
        BudgetPolicy.PolishAllowance allowance = job.policy.polishAllowance(scheduler.snapshot(job, track));
        if (!settings.polish() || allowance.effort() == 0) {
            return new Refiner.Result(map, 0);
        }
        Refiner.Result result = refiner.refine(
                map, lab, regionLabels, allowance.effort(), () -> job.stopwatch.elapsedMs() < allowance.stopAtMs());
        job.costs.polished(allowance.effort(), job.stopwatch.lap(Stage.POLISH));
        return result;
    }

    private FrameLabels draw(ClassMap map) {
        return new FrameLabels(
                renderer.draw(ScoreGrid.of(map)),
                settings.confidence() ? Optional.of(new GreyImage(grid, confidence.of(map))) : Optional.empty());
    }

    private FrameResult.Internals internals(FrameJob job, Track track, ProbeScorer.Result scoring, ClassMap map) {
        return new FrameResult.Internals(
                List.copyOf(job.probedBoxes),
                scoring.regions().map(ProbeScorer.Regions::picture),
                new GreyImage(grid, confidence.of(map)),
                new GreyImage(grid, track.belief().age()),
                scoring.regions().flatMap(ProbeScorer.Regions::mostInformativeCell),
                track.hints().active());
    }
}
