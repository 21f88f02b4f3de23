package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.Contradiction;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.budget.Decision;
import dev.saccade.engine.internal.budget.Prices;
import dev.saccade.engine.internal.budget.ProbeLimits;
import dev.saccade.engine.internal.budget.ProbePurpose;
import dev.saccade.engine.internal.budget.Snapshot;
import dev.saccade.engine.internal.cost.CostModel;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.select.ProbeGeometry;
import dev.saccade.engine.internal.select.ProbeScorer;
import dev.saccade.engine.internal.state.ProbeState;
import dev.saccade.engine.internal.state.ProbeStatistics;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.probe.Stage;
import java.util.Optional;

/** Asks a frame's budget policy what to do, and turns its decision into one exact probe. For one frame size. */
final class ProbeScheduler {
    /**
     * A window with fewer input pixels than this for each cell, out of 4 at full resolution, is slow to fuse for its
     * size.
     */
    private static final int DOWNSCALED_PIXELS_PER_CELL = 3;

    /**
     * A moving camera's usage is counted for each frame, or for each interval of this length if frames are further
     * apart. On CamVid val, counting by the frame scores above the plain model down to 5 frames a second.
     */
    private static final double MAX_USAGE_SECONDS = 0.2;

    private final ProbeGeometry geometry;
    private final CostModel costModel;
    private final ProbeLimits limits;
    private final boolean mayMirror;
    private final ProbeScorer scorer;
    private final byte[][] lab;

    /** A probe, and the decision that says whether to run it now or submit it. */
    record Planned(Probe probe, Decision.MakeProbe decision) {}

    /** {@code lab} is where the pipeline keeps the current frame. */
    ProbeScheduler(ProbeGeometry geometry, ProbeScorer scorer, CostModel costModel, boolean mayMirror, byte[][] lab) {
        this.scorer = scorer;
        this.lab = lab;
        this.geometry = geometry;
        this.costModel = costModel;
        this.mayMirror = mayMirror;
        limits = new ProbeLimits(geometry.minPixels(), geometry.maxPixels());
    }

    /** Opens the frame in the camera's account, once the belief has been carried. */
    void startFrame(FrameJob job, TemporalState temporal, ChangedTiles changed) {
        if (!changed.isEmpty()) {
            temporal.probes().unsettle();
        }
        job.fixedCamera = !changed.isAll();
        if (temporal.probes().takeHurriedStart() && job.fixedCamera) {
            temporal.wakeWithRefresh();
        }
        temporal.probes().startFrame();
        temporal.probes()
                .setCreditPixels(job.policy.creditForFrame(temporal.probes().creditPixels(), limits));
        job.purpose = temporal.belief().isEmpty() ? ProbePurpose.INITIAL : ProbePurpose.ROUTINE;
    }

    /** Whether no probe was worth making when the camera was last scored, and nothing has happened since. */
    boolean isSettled(FrameJob job, TemporalState temporal) {
        return temporal.probes().isSettled()
                && !job.policy.alwaysWholeFrame()
                && temporal.belief().maxAge() < Belief.MAX_AGE;
    }

    /** Makes the next probe a refresh if some cell's evidence is too old, unless a refresh only waits to be fused. */
    void refreshIfStale(FrameJob job, TemporalState temporal, Optional<Probe> unfused) {
        boolean refreshed = unfused.isPresent() && unfused.get().refresh();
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
                job, temporal, job.purpose.isMandatory() ? geometry.grid().area() : 0);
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
                job.fixedCamera,
                limits,
                costModel.estimate());
    }

    /** The frame's next probe; empty if the policy says to stop, or no probe is worth its price. */
    Optional<Planned> next(FrameJob job, TemporalState temporal, Posterior posterior, ChangedTiles changed) {
        Snapshot now = snapshot(job, temporal);
        if (!(job.policy.decide(now) instanceof Decision.MakeProbe allowed)) {
            return Optional.empty();
        }
        boolean unscored = job.policy.alwaysWholeFrame() || (!changed.isEmpty() && job.policy.isWholeFrameCheaper(now));
        if (job.purpose.isMandatory() || (job.purpose == ProbePurpose.ROUTINE && unscored)) {
            Probe whole = geometry.whole(allowed.maxPixels());
            if (job.purpose == ProbePurpose.INITIAL
                    && whole.pixels() < limits.maxPixels()
                    && Double.isFinite(job.policy.deadlineMs())) {
                temporal.probes().recordHurriedStart();
            }
            return Optional.of(plan(job, job.purpose == ProbePurpose.REFRESH ? whole.asRefresh() : whole, allowed));
        }
        if (job.purpose == ProbePurpose.ROUTINE) {
            ProbeStatistics statistics = temporal.probes().statistics();
            job.ranking = Optional.of(scorer.score(new ProbeScorer.Input(
                    posterior,
                    lab,
                    changed,
                    temporal,
                    price(job, temporal) / statistics.calibration(),
                    allowed.maxPixels(),
                    job.random,
                    job.policy.allowsRegions(now),
                    () -> job.costs.selected(job.stopwatch.lap(Stage.REGIONS)))));
        }
        Optional<Planned> planned = job.ranking.flatMap(ranking -> choose(job, temporal, ranking));
        job.costs.selected(job.stopwatch.lap(Stage.SELECT));
        return planned;
    }

    /**
     * Heavy use of the network is a reason to ask more of a probe only if it looks at the same things again and again.
     * It does not where the flow fails, nor where a moving camera's frames are far apart in time.
     */
    private static float price(FrameJob job, TemporalState temporal) {
        float intervals = job.fixedCamera ? 1 : (float) Math.max(1, job.elapsedSeconds / MAX_USAGE_SECONDS);
        float usage = temporal.probes().statistics().usage() / intervals;
        return job.policy.price(usage / Contradiction.varianceFactor(job.contradiction(temporal)));
    }

    private Optional<Planned> choose(FrameJob job, TemporalState temporal, ProbeScorer.Ranking ranking) {
        // Scoring takes time, so the policy is asked again for the size of the probe.
        if (!(decide(job, temporal) instanceof Decision.MakeProbe decision)) {
            return Optional.empty();
        }
        Optional<Probe> probe = ranking.best(decision.maxPixels(), job.probedBoxes);
        if (probe.isEmpty() && job.purpose == ProbePurpose.ROUTINE && job.collectedPixels == 0) {
            temporal.probes().recordNoNeed();
            // A price that is about to fall could change the answer, even if the view stays still.
            if (Prices.isLowest(price(job, temporal))) {
                temporal.probes().settle();
            }
        }
        // The policy assumed a window at full resolution. A downscaled one has more cells to fuse, so there may be
        // time for fewer pixels.
        if (probe.isPresent()
                && decision instanceof Decision.RunNow run
                && run.isAbortable()
                && probe.get().pixels()
                        < DOWNSCALED_PIXELS_PER_CELL * probe.get().cells()
                && job.policy.decide(snapshot(job, temporal, probe.get().cells())) instanceof Decision.RunNow revised
                && revised.maxPixels() < probe.get().pixels()) {
            probe = ranking.best(revised.maxPixels(), job.probedBoxes);
        }
        return probe.map(chosen -> plan(job, chosen, decision));
    }

    /** Adds a fused probe to the camera's statistics. One that was made without scoring has no expected change. */
    void learn(FrameJob job, TemporalState temporal, Probe probe, Posterior fused) {
        ProbeStatistics statistics = temporal.probes().statistics();
        if (probe.expectedChange() > 0) {
            job.chosenPixels += probe.pixels();
            job.expectedChange += statistics.calibration() * probe.expectedChange();
            job.measuredChange += fused.labelChange();
            statistics = statistics.withChange(probe.expectedChange(), fused.labelChange());
        }
        float covered = (float) probe.cells() / geometry.grid().area();
        temporal.probes().setStatistics(statistics.withContradiction(fused.contradiction(), covered));
    }

    /** Adds the frame to the camera's statistics. Probes that a failed flow called for do not raise a later price. */
    void finishFrame(FrameJob job, TemporalState temporal) {
        float usage = (float) job.chosenPixels
                / limits.maxPixels()
                / Contradiction.varianceFactor(job.contradiction(temporal));
        temporal.probes().setStatistics(temporal.probes().statistics().withUsage(usage));
    }

    /**
     * A network's errors on a mirror image are different ones, so fusing both kinds of probe cancels some. A refresh
     * may replace the belief, so mirroring it would make a still view flip between two answers.
     */
    private Planned plan(FrameJob job, Probe probe, Decision.MakeProbe decision) {
        boolean mirrored = !job.purpose.isMandatory() && mayMirror && job.random.nextBoolean();
        return new Planned(mirrored ? probe.mirror() : probe, decision);
    }
}
