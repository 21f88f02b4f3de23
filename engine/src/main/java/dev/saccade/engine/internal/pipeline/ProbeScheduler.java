package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.LateObservation;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.budget.ProbeLimits;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.budget.Snapshot;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.select.WindowSearch;
import dev.saccade.engine.internal.state.ProbeState;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.probe.Stage;
import java.util.Optional;
import java.util.SplittableRandom;

/** Asks a frame's budget policy what to do, and turns its decision into one exact probe. For one frame size. */
final class ProbeScheduler {
    /**
     * A window with fewer input pixels than this for each cell, out of 4 at full resolution, is slow to fuse for its
     * size.
     */
    private static final int DOWNSCALED_PIXELS_PER_CELL = 3;

    private final WindowSearch windows;
    private final CostModel costModel;
    private final ProbeLimits limits;
    private final boolean mayMirror;
    private final boolean polishes;

    /** A probe, and the decision that says whether to run it now or submit it. */
    record Planned(Probe probe, Decision.MakeProbe decision) {}

    ProbeScheduler(WindowSearch windows, CostModel costModel, boolean mayMirror, boolean polishes) {
        this.polishes = polishes;
        this.windows = windows;
        this.costModel = costModel;
        this.mayMirror = mayMirror;
        limits = new ProbeLimits(windows.minPixels(), windows.maxPixels());
    }

    /** Opens the frame in the camera's account, once the belief has been carried. */
    void startFrame(FrameJob job, TemporalState temporal) {
        temporal.probes().startFrame();
        temporal.probes()
                .setCreditPixels(job.policy.creditForFrame(temporal.probes().creditPixels(), limits));
        job.purpose = temporal.belief().isEmpty() ? ProbePurpose.INITIAL : ProbePurpose.ROUTINE;
    }

    /** Makes the next probe a refresh if some cell's evidence is too old, unless a refresh only waits to be fused. */
    void refreshIfStale(FrameJob job, TemporalState temporal, Optional<LateObservation> unfused) {
        boolean refreshed = unfused.isPresent() && unfused.get().observation().refresh();
        if (job.purpose == ProbePurpose.ROUTINE
                && !refreshed
                && temporal.belief().maxAge() >= Belief.MAX_AGE) {
            job.purpose = ProbePurpose.REFRESH;
        }
    }

    /** The policy's decision at this moment. */
    Decision decide(FrameJob job, TemporalState temporal) {
        return job.policy.decide(snapshot(job, temporal));
    }

    /** The frame at this moment, before its next probe has been chosen. */
    Snapshot snapshot(FrameJob job, TemporalState temporal) {
        return snapshot(
                job, temporal, job.purpose.isMandatory() ? windows.grid().area() : 0);
    }

    private Snapshot snapshot(FrameJob job, TemporalState temporal, int probeCells) {
        ProbeState account = temporal.probes();
        return new Snapshot(
                job.purpose,
                job.stopwatch.elapsedMs(),
                account.creditPixels(),
                job.spentPixels,
                account.missedFrames(),
                account.pending()
                        .map(pending -> new Snapshot.Pending(
                                pending.flow().frames(), job.stopwatch.toElapsedMs(pending.dueNanos()))),
                probeCells,
                polishes,
                limits,
                costModel.estimate());
    }

    /** Scores the frame and returns its next probe, or empty if the policy says to stop or no probe would help. */
    Optional<Planned> next(
            FrameJob job, TemporalState temporal, ProbeScorer scorer, Posterior posterior, SplittableRandom random) {
        Optional<ProbeScorer.Ranking> ranking = decide(job, temporal) instanceof Decision.MakeProbe
                ? scorer.score(posterior, job.probedBoxes, random)
                : Optional.empty();
        // Scoring takes time, so the policy is asked again for the size of the probe.
        Optional<Planned> planned = ranking.isPresent() && decide(job, temporal) instanceof Decision.MakeProbe decision
                ? Optional.of(new Planned(choose(job, temporal, decision, ranking.get(), random), decision))
                : Optional.empty();
        job.costs.selected(job.stopwatch.lap(Stage.SELECT));
        return planned;
    }

    /** The best probe that a decision allows. */
    private Probe choose(
            FrameJob job,
            TemporalState temporal,
            Decision.MakeProbe decision,
            ProbeScorer.Ranking ranking,
            SplittableRandom random) {
        Probe probe = job.purpose.isMandatory()
                ? windows.whole(decision.maxPixels())
                : chooseWindow(job, temporal, decision, ranking);
        if (job.purpose == ProbePurpose.REFRESH) {
            probe = probe.asRefresh();
        }
        // A network's errors on a mirror image are different ones, so fusing both kinds of probe cancels some.
        boolean mirrored = job.purpose != ProbePurpose.INITIAL && mayMirror && random.nextBoolean();
        return mirrored ? probe.mirror() : probe;
    }

    private Probe chooseWindow(
            FrameJob job, TemporalState temporal, Decision.MakeProbe decision, ProbeScorer.Ranking ranking) {
        Probe probe = ranking.best(decision.maxPixels());
        // The policy assumed a window at full resolution. A downscaled one has more cells to fuse, so there may be
        // time for fewer pixels.
        if (decision instanceof Decision.RunNow run
                && run.isAbortable()
                && probe.pixels() < DOWNSCALED_PIXELS_PER_CELL * probe.cells()
                && job.policy.decide(snapshot(job, temporal, probe.cells())) instanceof Decision.RunNow revised
                && revised.maxPixels() < probe.pixels()) {
            return ranking.best(revised.maxPixels());
        }
        return probe;
    }
}
