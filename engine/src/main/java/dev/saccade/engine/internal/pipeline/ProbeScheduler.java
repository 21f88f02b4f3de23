package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.budget.ProbeLimits;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.budget.Snapshot;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.select.WindowSearch;
import dev.saccade.engine.internal.state.ProbeAccount;
import dev.saccade.engine.internal.state.Track;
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

    ProbeScheduler(WindowSearch windows, CostModel costModel, boolean mayMirror, boolean polishes) {
        this.polishes = polishes;
        this.windows = windows;
        this.costModel = costModel;
        this.mayMirror = mayMirror;
        limits = new ProbeLimits(windows.minPixels(), windows.maxPixels());
    }

    /** Opens the frame in the camera's account, once the belief has been carried. */
    void startFrame(FrameJob job, Track track) {
        track.probes().startFrame();
        track.probes().setCreditPixels(job.policy.creditForFrame(track.probes().creditPixels(), limits));
        job.purpose = track.belief().isEmpty() ? ProbePurpose.INITIAL : ProbePurpose.ROUTINE;
    }

    /** Makes the next probe a refresh if some cell's evidence has grown too old. */
    void refreshIfStale(FrameJob job, Track track) {
        if (job.purpose == ProbePurpose.ROUTINE && track.belief().maxAge() >= Belief.MAX_AGE) {
            job.purpose = ProbePurpose.REFRESH;
        }
    }

    /** The policy's decision at this moment. */
    Decision decide(FrameJob job, Track track) {
        return job.policy.decide(snapshot(job, track));
    }

    /** The frame at this moment, before its next probe has been chosen. */
    Snapshot snapshot(FrameJob job, Track track) {
        return snapshot(job, track, job.purpose.isMandatory() ? windows.grid().area() : 0);
    }

    private Snapshot snapshot(FrameJob job, Track track, int probeCells) {
        ProbeAccount account = track.probes();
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

    /** The best probe that a decision allows. */
    Probe choose(
            FrameJob job,
            Track track,
            Decision.MakeProbe decision,
            ProbeScorer.Ranking ranking,
            SplittableRandom random) {
        Probe probe = job.purpose.isMandatory()
                ? windows.whole(decision.maxPixels())
                : chooseWindow(job, track, decision, ranking);
        if (job.purpose == ProbePurpose.REFRESH) {
            probe = probe.asRefresh();
        }
        // A network's errors on a mirror image are different ones, so fusing both kinds of probe cancels some.
        boolean mirrored = job.purpose != ProbePurpose.INITIAL && mayMirror && random.nextBoolean();
        return mirrored ? probe.mirror() : probe;
    }

    private Probe chooseWindow(FrameJob job, Track track, Decision.MakeProbe decision, ProbeScorer.Ranking ranking) {
        Probe probe = ranking.best(decision.maxPixels());
        // The policy assumed a window at full resolution. A downscaled one has more cells to fuse, so there may be
        // time for fewer pixels.
        if (decision instanceof Decision.RunNow run
                && run.isAbortable()
                && probe.pixels() < DOWNSCALED_PIXELS_PER_CELL * probe.cells()
                && job.policy.decide(snapshot(job, track, probe.cells())) instanceof Decision.RunNow revised
                && revised.maxPixels() < probe.pixels()) {
            return ranking.best(revised.maxPixels());
        }
        return probe;
    }
}
