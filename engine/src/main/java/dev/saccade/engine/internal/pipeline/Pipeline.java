package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.cost.NetworkLatency;
import dev.saccade.engine.internal.hint.HintTracker;
import dev.saccade.engine.internal.image.GreyCodec;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.network.BackgroundProbes;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.internal.render.ConfidenceTable;
import dev.saccade.engine.internal.render.LabelRenderer;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.internal.select.ProbeGeometry;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Stage;
import java.util.List;
import java.util.Optional;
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

    private final BeliefFilter filter;
    private final BeliefCarrier carrier;
    private final ProbeGeometry geometry;
    private final ProbeScorer scorer;
    private final CostModel costModel;
    private final ProbeScheduler scheduler;
    private final ProbeDispatcher dispatcher;
    private final HintStep hintStep;
    private final LabelRenderer renderer;
    private final ConfidenceTable confidence;

    /** Allocates the workspaces for frames of the size {@code source}. */
    Pipeline(
            ModelInfo model,
            Settings settings,
            Size source,
            ProbeScorer.Factory scorers,
            ProbeRunner runner,
            Optional<Refiner> refiner,
            BackgroundProbes background,
            NetworkLatency latency,
            ConfidenceTable confidence,
            GreyCodec codec) {
        this.settings = settings;
        this.confidence = confidence;
        this.model = model;
        geometry = new ProbeGeometry(model, model.workingSize(source));
        grid = geometry.grid();
        lab = new byte[3][grid.area()];
        filter = new BeliefFilter(grid, model.contextPixels() / 2);
        carrier = new BeliefCarrier(grid, filter, settings.reuse());
        costModel = new CostModel(latency, source);
        scorer = scorers.create(geometry);
        scheduler = new ProbeScheduler(geometry, scorer, costModel, model.mirror(), lab);
        dispatcher = new ProbeDispatcher(runner, refiner, background, costModel);
        hintStep = new HintStep(grid, settings.reuse(), codec);
        renderer = new LabelRenderer(grid, source);
    }

    @Override
    public <T> FrameResult<T> segment(FrameJob job, Function<FrameLabels, T> output, Optional<T> lastOutput) {
        TemporalState temporal = job.camera.temporalStateFor(model, job.frame.source(), grid);
        job.costs.decoded(job.stopwatch.lap(Stage.DECODE));

        // 1. Find where the frame has changed, and there carry the belief forward along the optical flow.
        job.frame.toLab(grid, lab);
        HintTracker hints = job.camera.hints();
        hintStep.startFrame(hints, temporal);
        ChangedTiles changed = carrier.carry(job, temporal, lab);
        scheduler.startFrame(job, temporal, changed);
        job.stopwatch.lap(Stage.CARRY);

        // 2 to 4. Probe for as long as that pays. A still frame whose last scoring found nothing to do skips this.
        Optional<Posterior> posterior = Optional.empty();
        if (!scheduler.isSettled(job, temporal)) {
            posterior = Optional.of(observe(job, temporal, changed));
        }
        scheduler.finishFrame(job, temporal);

        // 5. Follow the hints' objects, and draw the mask unless it would be the last one again.
        boolean caughtUp = hintStep.finishFrame(job, temporal);
        boolean reusable = hints.inForce().isEmpty();
        boolean repeats = reusable && changed.isEmpty() && job.observedPixels() == 0 && lastOutput.isPresent();
        T result = repeats
                ? lastOutput.get()
                : output.apply(
                        draw(hintStep.paint(posterior.orElseGet(() -> filter.posteriorOf(temporal.belief())), hints)));
        job.costs.wroteOutput(job.stopwatch.lap(Stage.ENCODE));
        // Catching up with a new hint says nothing of what the next frames will cost.
        if (!repeats && !caughtUp) {
            costModel.learn(job.costs, job.stopwatch.totalMs(), job.policy.deadlineMs());
        }
        return new FrameResult<>(
                result,
                reusable,
                (double) job.observedPixels() / geometry.maxPixels(),
                job.regions().map(ProbeScorer.Regions::samples).orElse(0),
                job.polishSteps,
                job.expectedChange,
                job.measuredChange,
                hints.report(grid),
                Optional.of(() -> internals(job, temporal)));
    }

    private Posterior observe(FrameJob job, TemporalState temporal, ChangedTiles changed) {
        Posterior posterior = filter.posteriorOf(temporal.belief());
        job.stopwatch.lap(Stage.CARRY);
        job.costs.carriedAt(job.stopwatch.totalMs());

        // 2. Fuse the background probe's observation, if it has arrived or the policy says to wait for it. One that
        // would only hold up the next background probe is fused after step 4 instead.
        Optional<ProbeDispatcher.Arrival> arrived = dispatcher.collect(job, temporal, scheduler.decide(job, temporal));
        Optional<ProbeDispatcher.Arrival> postponed =
                arrived.filter(late -> shouldSubmitBeforeFusing(job, temporal, changed, late.probe()));
        if (arrived.isPresent() && postponed.isEmpty()) {
            posterior = fuseLate(job, temporal, changed, posterior, arrived.get());
        }
        scheduler.refreshIfStale(job, temporal, postponed.map(ProbeDispatcher.Arrival::probe));

        while (true) {
            // 3. Ask the budget's policy what it allows, and Active MAP whether any such probe would pay.
            Optional<ProbeScheduler.Planned> next = scheduler.next(job, temporal, posterior, changed);
            if (next.isEmpty()) {
                break;
            }
            // 4. Run the probe, polish its observation by PROX-LP and fuse it; or submit it for a later frame to fuse.
            posterior = probe(job, temporal, changed, posterior, next.get());
        }

        if (postponed.isPresent()) {
            posterior = fuseLate(job, temporal, changed, posterior, postponed.get());
        }
        temporal.probes()
                .pending()
                .ifPresent(pending -> refineFlowIfTime(job, temporal, changed, pending.flow(), false));
        return posterior;
    }

    /**
     * While the view moves, an observation of the whole frame hardly changes where to look next. If the next probe goes
     * to the background too, submitting it first keeps the network busy during the fusion.
     */
    private boolean shouldSubmitBeforeFusing(
            FrameJob job, TemporalState temporal, ChangedTiles changed, Probe arrived) {
        return changed.isAll()
                && arrived.box().size().equals(grid)
                && scheduler.decide(job, temporal) instanceof Decision.Submit;
    }

    /** Returns the prior itself if the probe was aborted, or has gone to the background. */
    private Posterior probe(
            FrameJob job,
            TemporalState temporal,
            ChangedTiles changed,
            Posterior prior,
            ProbeScheduler.Planned planned) {
        if (!(planned.decision() instanceof Decision.RunNow runNow)) {
            dispatcher.submit(job, temporal, planned.probe(), lab);
            return prior;
        }
        Optional<Observation> observation = dispatcher.run(job, temporal, planned.probe(), runNow);
        if (observation.isEmpty()) {
            return prior;
        }
        boolean hadBelief = !prior.isEmpty();
        Posterior posterior = filter.fuse(prior, observation.get(), changed);
        if (hadBelief) {
            scheduler.learn(job, temporal, planned.probe(), posterior);
        }
        job.costs.fused(planned.probe().cells(), job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    private Posterior fuseLate(
            FrameJob job,
            TemporalState temporal,
            ChangedTiles changed,
            Posterior prior,
            ProbeDispatcher.Arrival arrival) {
        refineFlowIfTime(job, temporal, changed, arrival.late().flow(), true);
        Posterior posterior = filter.fuseLate(prior, arrival.late());
        scheduler.learn(job, temporal, arrival.probe(), posterior);
        dispatcher.recycle(arrival.late());
        job.costs.fusedLate(job.stopwatch.lap(Stage.FUSE));
        return posterior;
    }

    /** One frame of flow was already refined when it was computed; only longer chains need it. */
    private void refineFlowIfTime(
            FrameJob job, TemporalState temporal, ChangedTiles changed, AccumulatedFlow flow, boolean thenFuse) {
        if (!changed.isEmpty()
                && flow.changedFrames() > 1
                && job.policy.allowsFlowRefinement(scheduler.snapshot(job, temporal), thenFuse)) {
            carrier.refine(flow, lab);
            job.stopwatch.lap(Stage.CARRY);
        }
    }

    private FrameLabels draw(ProbabilityMap map) {
        return new FrameLabels(
                renderer.draw(ScoreGrid.of(map)),
                settings.confidence() ? Optional.of(new GreyImage(grid, confidence.of(map))) : Optional.empty());
    }

    private FrameResult.Internals internals(FrameJob job, TemporalState temporal) {
        Posterior posterior = filter.posteriorOf(temporal.belief());
        HintTracker hints = job.camera.hints();
        Optional<ProbeScorer.Regions> regions = job.regions().or(() -> scorer.describe(posterior, temporal));
        byte[] sureness = confidence.of(hintStep.paint(posterior, hints));
        return new FrameResult.Internals(
                List.copyOf(job.probedBoxes),
                regions.map(ProbeScorer.Regions::picture),
                new GreyImage(grid, sureness),
                new GreyImage(grid, temporal.belief().age()),
                regions.flatMap(found -> found.mostInformativeCell(sureness)),
                hints.inForce());
    }
}
