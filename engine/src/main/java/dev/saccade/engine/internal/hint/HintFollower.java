package dev.saccade.engine.internal.hint;

import dev.saccade.engine.hint.HintStatus.Reason;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyCodec;
import java.util.List;
import java.util.Optional;

/** Brings a camera's hints up to its newest frame. It serves one frame. */
public final class HintFollower {
    /**
     * The most cells, in whole grids, that a frame looks at for pending hints. That takes a person-sized object
     * through about forty frames. A hint that needs more stays pending.
     */
    private static final int MAX_PENDING_WORK = 16;

    /** Finding an object takes at most about this many grids of work, and unpacking a frame this fraction of one. */
    private static final int SELECTION_WORK = 4;

    private static final float UNPACKING_WORK = 0.15f;

    private final HintTracker hints;
    private final GreyCodec codec;
    private final FrameStep current;
    private final LabelledFrame previous;
    private final Optional<FramePair> currentPair;
    private final Size grid;
    private float pendingWork;

    private HintFollower(HintTracker hints, GreyCodec codec, FrameStep current, byte[][] previousLab) {
        this.hints = hints;
        this.codec = codec;
        this.current = current;
        grid = current.frame().grid();
        previous = new LabelledFrame(grid, previousLab, hints.history().get(1).labels(grid));
        currentPair = current.after(previous);
    }

    /** Whether the frame before the next is in the history, as it is not in a state that was just restored. */
    public static boolean remembersLastFrame(HintTracker hints) {
        return hints.history().size() > 0;
    }

    /** Adds a frame to the history. */
    public static void remember(HintTracker hints, FrameStep step, GreyCodec codec) {
        hints.history().add(PackedFrame.of(step, codec), step.frame().grid());
    }

    /** Adds the last frame to the history again. */
    public static void repeat(HintTracker hints, Size grid) {
        hints.history().add(hints.history().get(0).repeated(), grid);
    }

    /**
     * Moves every hint on to the frame that was added last, and says whether any was pending.
     *
     * @param previousLab the frame before it, as it was and not as the history has it
     */
    public static boolean follow(HintTracker hints, FrameStep current, byte[][] previousLab, GreyCodec codec) {
        HintFollower follower = new HintFollower(hints, codec, current, previousLab);
        List<TrackedHint> all = hints.tracked();
        all.forEach(TrackedHint::fallBehind);
        all.stream().filter(TrackedHint::isApplied).forEach(follower::followApplied);
        all.stream().filter(hint -> !hint.isApplied()).forEach(follower::catchUp);
        return follower.pendingWork > 0;
    }

    private void followApplied(TrackedHint hint) {
        Optional<Reason> end = hint.hint().framesLeft() <= 0
                ? Optional.of(Reason.EXPIRED)
                : hint.advance(previous, current, currentPair);
        end.ifPresent(reason -> hints.finish(hint, reason));
    }

    private void catchUp(TrackedHint hint) {
        Optional<Reason> end = hint.lag() < hints.history().size() ? replay(hint) : Optional.of(Reason.TOO_OLD);
        if (end.isEmpty() && hint.lag() == 1 && hasTime()) {
            end = advance(hint, previous, current, currentPair);
        }
        if (end.isPresent()) {
            hints.finish(hint, end.get());
        } else if (hint.lag() == 0) {
            hint.markApplied();
            replaceOthers(hint);
        }
    }

    /** Follows a hint through the history, as far as the previous frame or as there is time. */
    private Optional<Reason> replay(TrackedHint hint) {
        if (hint.lag() == 1 || !hasTime()) {
            return Optional.empty();
        }
        Optional<FrameStep> from = unpack(hint.lag());
        while (hint.lag() > 1 && hasTime()) {
            Optional<FrameStep> to = unpack(hint.lag() - 1);
            if (from.isEmpty() || to.isEmpty()) {
                return Optional.of(Reason.TOO_OLD);
            }
            LabelledFrame before = from.get().frame();
            Optional<Reason> end = advance(hint, before, to.get(), to.get().after(before));
            if (end.isPresent()) {
                return end;
            }
            from = to;
        }
        if (hint.lag() == 1) {
            hint.object().ifPresent(object -> object.sharpen(previous));
        }
        return Optional.empty();
    }

    private Optional<FrameStep> unpack(int age) {
        pendingWork += UNPACKING_WORK;
        return hints.history().get(age).unpack(grid, codec);
    }

    private Optional<Reason> advance(TrackedHint hint, LabelledFrame from, FrameStep to, Optional<FramePair> pair) {
        pendingWork += hint.object().isEmpty() ? SELECTION_WORK : 0;
        Optional<Reason> end = hint.advance(from, to, pair);
        pendingWork += (float) hint.object().map(TrackedObject::work).orElse(0) / grid.area();
        return end;
    }

    private boolean hasTime() {
        return pendingWork < MAX_PENDING_WORK;
    }

    /** Two hints are about the same object if each covers most of the other. */
    private void replaceOthers(TrackedHint hint) {
        for (TrackedHint other : hints.tracked()) {
            if (other != hint
                    && 2 * other.region().count(hint.region()::contains)
                            > Math.max(other.region().area(), hint.region().area())) {
                hints.finish(other, Reason.REPLACED);
            }
        }
    }
}
