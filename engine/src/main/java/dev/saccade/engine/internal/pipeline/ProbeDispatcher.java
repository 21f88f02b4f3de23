package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.LateObservation;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.network.BackgroundProbes;
import dev.saccade.engine.internal.network.PendingInference;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.Scores;
import dev.saccade.engine.probe.Stage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/**
 * Carries out a policy's decisions: runs a probe, submits one, or collects one from the background. It records each in
 * the frame's and the camera's accounts, and tells the cost model how long the network took. For one frame size.
 */
final class ProbeDispatcher {
    private final ProbeRunner runner;
    private final Optional<Refiner> refiner;
    private final BackgroundProbes background;
    private final CostModel costModel;
    /** Reused so that a submitted probe allocates none. Cameras hold one only while they have a probe pending. */
    private final Deque<AccumulatedFlow> spareFlows = new ArrayDeque<>();

    /** A background probe that has ended, and what it saw. */
    record Arrival(Probe probe, LateObservation late) {}

    ProbeDispatcher(ProbeRunner runner, Optional<Refiner> refiner, BackgroundProbes background, CostModel costModel) {
        this.runner = runner;
        this.refiner = refiner;
        this.background = background;
        this.costModel = costModel;
    }

    /** Runs a probe on this thread; empty if it was aborted. The next call overwrites the observation. */
    Optional<Observation> run(FrameJob job, TemporalState temporal, Probe probe, Decision.RunNow decision) {
        temporal.probes().unsettle();
        double abortAtMs =
                decision.fusedByMs() - probe.cells() * costModel.estimate().fuseMsPerCell();
        Optional<Scores> scores = runner.runWithin(job.frame, probe, abortAtMs - job.stopwatch.elapsedMs());
        double networkMs = job.stopwatch.lap(Stage.MODEL);
        job.purpose = ProbePurpose.ADDITIONAL;
        temporal.probes().setCreditPixels(temporal.probes().creditPixels() - probe.pixels());
        if (scores.isEmpty()) {
            costModel.network().recordAborted(probe.pixels(), networkMs);
            return Optional.empty();
        }
        costModel.network().record(probe.pixels(), networkMs);
        temporal.probes().recordObservation();
        job.spentPixels += probe.pixels();
        job.probedBoxes.add(probe.box());
        Observation observation = runner.observe(scores.get(), probe);
        double readMs = job.stopwatch.lap(Stage.FUSE);
        job.costs.fused(0, readMs);
        // Reading the scores was part of the time set aside for fusion.
        polish(job, observation, probe.strideOf(scores.get()), abortAtMs + readMs);
        return Optional.of(observation);
    }

    /** If the network ran so far past its forecast that half of the usual polish would not fit, there is none. */
    private void polish(FrameJob job, Observation observation, float stride, double stopAtMs) {
        int cells = observation.box().size().area();
        double expectedMs = cells * costModel.estimate().polishMsPerCell();
        if (refiner.isPresent() && job.stopwatch.elapsedMs() + expectedMs / 2 < stopAtMs) {
            job.polishSteps +=
                    refiner.get().refine(observation, job.frame, stride, () -> job.stopwatch.elapsedMs() < stopAtMs);
            job.costs.polished(cells, job.stopwatch.lap(Stage.POLISH));
        }
    }

    /**
     * Starts a probe in the background. If other cameras' probes fill the queue, it is left out so that the frame stays
     * on time; only a refresh waits for room, so that no camera starves. {@code lab} is the current frame on the grid.
     */
    void submit(FrameJob job, TemporalState temporal, Probe probe, byte[][] lab) {
        boolean mandatory = job.purpose.isMandatory();
        job.purpose = ProbePurpose.ADDITIONAL;
        if (!mandatory && !background.hasRoomFor(job.frame)) {
            return;
        }
        AccumulatedFlow flow =
                spareFlows.isEmpty() ? new AccumulatedFlow(temporal.belief().size()) : spareFlows.pop();
        flow.restart(lab);
        double expectedMs = costModel.network().estimate().bestMs(probe.pixels());
        temporal.probes().unsettle();
        temporal.probes().setPending(background.submit(job.frame, probe, expectedMs, flow));
        job.probedBoxes.add(probe.box());
        job.stopwatch.lap(Stage.MODEL);
    }

    /**
     * Takes the observation of the camera's background probe if it is ready, after waiting if the decision is to wait.
     */
    Optional<Arrival> collect(FrameJob job, TemporalState temporal, Decision decision) {
        if (temporal.probes().pending().isEmpty()) {
            return Optional.empty();
        }
        PendingInference pending = temporal.probes().pending().get();
        boolean ended = pending.awaitEnd(
                decision instanceof Decision.Wait wait ? wait.untilMs() - job.stopwatch.elapsedMs() : 0);
        job.stopwatch.lap(Stage.MODEL);
        if (!ended) {
            return Optional.empty();
        }
        temporal.probes().clearPending();
        Optional<PendingInference.Result> result = pending.result();
        if (result.isEmpty()) {
            return Optional.empty();
        }
        costModel.network().record(pending.probe().pixels(), result.get().networkMs());
        temporal.probes().recordObservation();
        job.collectedPixels = pending.probe().pixels();
        job.polishSteps += result.get().polishSteps();
        return Optional.of(
                new Arrival(pending.probe(), new LateObservation(result.get().observation(), pending.flow())));
    }

    /** Takes back the flow of an observation that has been fused. */
    void recycle(LateObservation fused) {
        if (spareFlows.isEmpty()) {
            spareFlows.push(fused.flow());
        }
    }
}
