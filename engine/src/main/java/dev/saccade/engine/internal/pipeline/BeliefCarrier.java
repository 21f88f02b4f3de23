package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.ClassBoundaries;
import dev.saccade.engine.internal.belief.Contradiction;
import dev.saccade.engine.internal.hint.Continuity;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.network.PendingInference;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The pipeline's first step: brings a camera's belief from its last frame to this one. For one grid. */
final class BeliefCarrier {
    /** Frames that are farther apart than this have a gap between them. */
    private static final double GAP_SECONDS = 0.9;

    private final boolean reuse;
    private final BeliefFilter filter;
    private final ChangeDetector changeDetector;
    private final MotionEstimator motionEstimator;
    private final ClassBoundaries boundaries;
    private final ChangedTiles everywhere;

    /** Without {@code reuse}, every frame starts from an empty belief. */
    BeliefCarrier(Size grid, BeliefFilter filter, boolean reuse) {
        this.reuse = reuse;
        this.filter = filter;
        changeDetector = new ChangeDetector(grid);
        motionEstimator = new MotionEstimator(grid);
        boundaries = new ClassBoundaries(grid);
        everywhere = ChangedTiles.all(grid);
    }

    /**
     * Warps the belief where the frame has changed, or clears it at a scene cut.
     *
     * @param lab the frame on the grid
     * @return where the frame has changed
     */
    ChangedTiles carry(FrameJob job, TemporalState temporal, byte[][] lab) {
        // Time starts again when a file is played anew.
        boolean rewound = job.captureNanos.orElse(Long.MAX_VALUE)
                < temporal.captureNanos().orElse(Long.MIN_VALUE);
        job.elapsedSeconds = temporal.advanceTo(job.captureNanos);
        if (!reuse || temporal.belief().isEmpty()) {
            return startScene(temporal, lab);
        }
        ChangedTiles changed = changeDetector.detect(temporal.previousFrame().lab(), lab);
        Optional<AccumulatedFlow> sinceProbe = temporal.probes().pending().map(PendingInference::flow);
        if (changed.isEmpty()) {
            temporal.countStillFrame();
            // A dormant camera makes no refresh that would find a faint change, so that is looked for here.
            if (temporal.isDormant()
                    && changeDetector.hasFaintChange(temporal.previousFrame().lab(), lab)) {
                temporal.wakeWithRefresh();
                motionEstimator.rememberWithoutMotion(temporal.previousFrame(), lab);
            }
            job.continuity = Continuity.STILL;
            sinceProbe.ifPresent(AccumulatedFlow::extendWithoutMotion);
            return changed;
        }
        // The finer flow is worth its time only when errors add up over frames, as they do for a background probe.
        BooleanSupplier fineFlow = () -> sinceProbe.isPresent() && job.policy.allowsFineFlow(job.stopwatch.elapsedMs());
        Optional<Motion> motion = motionEstimator.estimate(
                temporal.previousFrame(),
                lab,
                changed,
                boundaries.findIn(temporal.belief().cells()),
                fineFlow);
        boolean afterGap = rewound || job.elapsedSeconds > GAP_SECONDS;
        if (motion.isEmpty()) {
            job.continuity = afterGap ? Continuity.BREAK_AFTER_GAP : Continuity.BREAK;
            temporal.probes().setStatistics(temporal.probes().statistics().withSceneCut());
            return startScene(temporal, lab);
        }
        if (changed.isAll()) {
            job.expectedContradiction = Contradiction.expectedFrom(motion.get().residual());
        }
        temporal.countChangedFrame();
        filter.carry(temporal.belief(), motion.get(), job.elapsedSeconds, job.contradiction(temporal), sinceProbe);
        job.continuity = afterGap ? Continuity.GAP : Continuity.MOTION;
        job.flow = Optional.of(motion.get().flow());
        motionEstimator.remember(temporal.previousFrame(), lab, motion.get());
        return changed;
    }

    private ChangedTiles startScene(TemporalState temporal, byte[][] lab) {
        temporal.belief().clear();
        temporal.countChangedFrame();
        temporal.probes().cancelPending();
        motionEstimator.rememberWithoutMotion(temporal.previousFrame(), lab);
        return everywhere;
    }

    /** Corrects the flow since a background probe, near the class boundaries of the frame that was carried last. */
    void refine(AccumulatedFlow flow, byte[][] lab) {
        flow.refine(motionEstimator, lab);
    }
}
