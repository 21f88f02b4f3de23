package dev.saccade.engine.internal.hint;

import dev.saccade.engine.hint.HintStatus.Reason;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.detail.ScaleFusion;
import dev.saccade.engine.internal.image.GreyCodec;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.pipeline.MaskEditor;
import dev.saccade.engine.internal.pipeline.Transition;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.Arrays;
import java.util.Optional;

/**
 * Applies one camera's hints to one frame: it adds the frame to the camera's history, follows the hints' objects, and
 * paints them. The belief is not changed, so undoing a hint takes effect at once.
 */
public final class HintStep implements MaskEditor {
    /** Frames that are farther apart than this have a gap between them. */
    private static final double GAP_SECONDS = 0.9;

    private final HintTracker hints;
    private final GreyCodec codec;
    private final int classes;
    private final boolean keepsHistory;
    private final boolean hasDeadline;
    private byte[][] previousLab = new byte[0][];

    /**
     * Prepares for a frame.
     *
     * @param classes how many the model has
     * @param keepsHistory whether to remember frames for hints that are yet to come, and not only for those in force
     */
    public HintStep(HintTracker hints, GreyCodec codec, int classes, boolean keepsHistory, boolean hasDeadline) {
        this.hints = hints;
        this.codec = codec;
        this.classes = classes;
        this.keepsHistory = keepsHistory;
        this.hasDeadline = hasDeadline;
    }

    @Override
    public void startFrame(TemporalState last) {
        if (last.belief().isEmpty()) {
            hints.reset(Reason.CAMERA_CHANGED);
        }
        hints.finishIf(hint -> hint.label() >= classes, Reason.UNKNOWN_CLASS);
        if (hasEdits()) {
            if (!HintFollower.remembersLastFrame(hints)) {
                HintFollower.remember(hints, step(last, Continuity.BREAK, Optional.empty()), codec);
            }
            previousLab =
                    Arrays.stream(last.previousFrame().lab()).map(byte[]::clone).toArray(byte[][]::new);
        }
    }

    @Override
    public boolean finishFrame(TemporalState state, Transition transition, boolean observed) {
        if (!keepsHistory && !hasEdits()) {
            hints.history().clear();
            return false;
        }
        Continuity continuity = continuityOf(transition);
        boolean repeats = continuity == Continuity.STILL && !observed && HintFollower.remembersLastFrame(hints);
        if (repeats) {
            HintFollower.repeat(hints, state.belief().size());
            if (!hasEdits()) {
                return false;
            }
        }
        FrameStep step = step(state, continuity, transition.flow());
        if (!repeats) {
            HintFollower.remember(hints, step, codec);
        }
        return hasEdits() && HintFollower.follow(hints, step, previousLab, codec, hasDeadline);
    }

    private static Continuity continuityOf(Transition transition) {
        // Time starts again when a file is played anew.
        boolean afterGap = transition.elapsedSeconds() < 0 || transition.elapsedSeconds() > GAP_SECONDS;
        if (transition.changed().isEmpty()) {
            return Continuity.STILL;
        } else if (transition.flow().isPresent()) {
            return afterGap ? Continuity.GAP : Continuity.MOTION;
        }
        return afterGap ? Continuity.BREAK_AFTER_GAP : Continuity.BREAK;
    }

    private static FrameStep step(TemporalState state, Continuity continuity, Optional<Flow> flow) {
        Size grid = state.belief().size();
        CellPlanes cells = cellsOf(state);
        byte[] labels = new byte[grid.area()];
        for (int at = 0; at < labels.length; at++) {
            labels[at] = (byte) cells.label(at);
        }
        return new FrameStep(
                new LabelledFrame(grid, state.previousFrame().lab(), labels),
                continuity,
                flow.orElseGet(() -> Flow.zero(grid)));
    }

    /** A person clicks on what the mask shows, which includes its detail. */
    private static CellPlanes cellsOf(TemporalState state) {
        Belief belief = state.belief();
        if (state.detail().isEmpty()) {
            return belief.cells();
        }
        CellPlanes cells = new CellPlanes(belief.size().area());
        cells.copyFrom(belief.cells(), 0, cells.count());
        ScaleFusion.fuseInPlace(state.detail().get(), new ProbabilityMap(belief.size(), cells, belief.variance()));
        return cells;
    }

    @Override
    public boolean hasEdits() {
        return !hints.inForce().isEmpty();
    }

    /** A later hint covers an earlier one. */
    @Override
    public void edit(ProbabilityMap map) {
        for (Correction correction : hints.corrections()) {
            correction
                    .region()
                    .forEach((x, y) -> map.pin(x, y, correction.hint().label()));
        }
    }
}
