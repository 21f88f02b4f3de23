package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.AccumulatedFlow;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.ClassBoundaries;
import dev.saccade.engine.internal.belief.ProcessNoise;
import dev.saccade.engine.internal.detail.DetailState;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** The pipeline's first step: brings a camera's belief from its last frame to this one. For one grid. */
final class BeliefCarrier {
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
     * @param hasSpareTime whether the frame can afford a finer flow
     */
    Transition carry(TemporalState state, byte[][] lab, OptionalLong captureNanos, BooleanSupplier hasSpareTime) {
        double seconds = state.advanceTo(captureNanos);
        if (!reuse || state.belief().isEmpty()) {
            return startScene(state, lab, seconds);
        }
        ChangedTiles changed = changeDetector.detect(state.previousFrame().lab(), lab);
        if (changed.isEmpty()) {
            state.countStillFrame();
            // A dormant camera makes no refresh that would find a faint change, so that is looked for here.
            if (state.isDormant()
                    && changeDetector.hasFaintChange(state.previousFrame().lab(), lab)) {
                state.wakeWithRefresh();
                motionEstimator.rememberWithoutMotion(state.previousFrame(), lab);
            }
            return new Transition(changed, seconds);
        }
        // A finer flow is worth its time only for the small objects of a fixed camera, or while errors add up behind a
        // background probe.
        Optional<AccumulatedFlow> sinceProbe = state.flowSinceProbe();
        boolean followsDetail = state.detail().isPresent() && !changed.isAll();
        Optional<Motion> motion = motionEstimator.estimate(
                state.previousFrame(),
                lab,
                changed,
                boundariesOf(state, followsDetail),
                () -> (sinceProbe.isPresent() || followsDetail) && hasSpareTime.getAsBoolean());
        if (motion.isEmpty()) {
            return startScene(state, lab, seconds);
        }
        float noiseFactor =
                ProcessNoise.factor(motion.get(), state.probes().statistics().surprise());
        state.countChangedFrame();
        byte[] noise = filter.predict(state.belief(), motion.get(), seconds, noiseFactor, sinceProbe);
        motionEstimator.remember(state.previousFrame(), lab, motion.get());
        return new Transition(changed, Optional.of(motion.get().flow()), noise, seconds, noiseFactor);
    }

    /** The coarse belief's class edges, and the tiles in which finer probes have found others. */
    private BoundaryTiles.Boundaries boundariesOf(TemporalState state, boolean withDetail) {
        ClassBoundaries coarse = boundaries.findIn(state.belief().cells());
        DetailState detail = state.detail().orElse(null);
        return detail == null || !withDetail ? coarse : (x, y) -> coarse.isNear(x, y) || detail.hasEvidenceAt(x, y);
    }

    private Transition startScene(TemporalState state, byte[][] lab, double seconds) {
        state.startScene();
        motionEstimator.rememberWithoutMotion(state.previousFrame(), lab);
        return new Transition(everywhere, seconds);
    }
}
