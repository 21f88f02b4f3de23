package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.hint.HintStatus.Reason;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.hint.Continuity;
import dev.saccade.engine.internal.hint.Correction;
import dev.saccade.engine.internal.hint.FrameStep;
import dev.saccade.engine.internal.hint.HintFollower;
import dev.saccade.engine.internal.hint.HintTracker;
import dev.saccade.engine.internal.hint.LabelledFrame;
import dev.saccade.engine.internal.image.GreyCodec;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.Arrays;

/**
 * The pipeline's step for hints: it adds each frame to the camera's history, follows the hints' objects, and paints
 * them. The belief is not changed, so undoing a hint takes effect at once. A workspace for one grid.
 */
final class HintStep {
    private final Size grid;
    private final boolean reuse;
    private final GreyCodec codec;
    private final byte[] labels;
    private final byte[][] previousLab;
    private final Flow noFlow;

    HintStep(Size grid, boolean reuse, GreyCodec codec) {
        this.grid = grid;
        this.reuse = reuse;
        this.codec = codec;
        labels = new byte[grid.area()];
        previousLab = new byte[3][0];
        noFlow = Flow.zero(grid);
    }

    /** Keeps what it needs of the last frame, before the belief is carried on from it. */
    void startFrame(HintTracker hints, TemporalState temporal) {
        if (!reuse) {
            hints.refuseAll();
        } else if (temporal.belief().isEmpty()) {
            hints.reset(Reason.CAMERA_CHANGED);
        } else if (!HintFollower.remembersLastFrame(hints)) {
            HintFollower.remember(hints, new FrameStep(labelled(temporal), Continuity.BREAK, noFlow), codec);
        }
        if (!hints.inForce().isEmpty()) {
            Arrays.setAll(
                    previousLab,
                    channel -> temporal.previousFrame().lab()[channel].clone());
        }
    }

    /** Moves the hints on to the frame, once its probes have been fused. Says whether any had been pending. */
    boolean finishFrame(FrameJob job, TemporalState temporal) {
        HintTracker hints = job.camera.hints();
        if (!reuse) {
            return false;
        }
        boolean unchanged = job.continuity == Continuity.STILL && job.observedPixels() == 0;
        if (unchanged) {
            HintFollower.repeat(hints, grid);
            if (hints.inForce().isEmpty()) {
                return false;
            }
        }
        FrameStep step = new FrameStep(labelled(temporal), job.continuity, job.flow.orElse(noFlow));
        if (!unchanged) {
            HintFollower.remember(hints, step, codec);
        }
        return !hints.inForce().isEmpty()
                && HintFollower.follow(hints, step, previousLab, codec, Double.isFinite(job.policy.deadlineMs()));
    }

    private LabelledFrame labelled(TemporalState temporal) {
        long[] cells = temporal.belief().cells();
        for (int at = 0; at < labels.length; at++) {
            labels[at] = (byte) PackedCell.label(cells[at], 0);
        }
        return new LabelledFrame(grid, temporal.previousFrame().lab(), labels);
    }

    /** Paints the hints over a posterior, which is then used up. A later hint covers an earlier one. */
    ProbabilityMap paint(Posterior posterior, HintTracker hints) {
        ProbabilityMap map = posterior.toProbabilityMap();
        for (Correction correction : hints.corrections()) {
            long certain = PackedCell.entry(correction.hint().label(), PackedCell.CERTAIN, 0);
            correction.region().forEach((x, y) -> map.cells()[y * grid.width() + x] = certain);
        }
        return map;
    }
}
