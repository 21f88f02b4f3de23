package dev.saccade.engine.internal.hint;

import dev.saccade.engine.hint.HintStatus.Reason;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyCodec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Brings a camera's hints up to its newest frame. It serves one frame. */
public final class HintFollower {
    /**
     * The most cells, in whole grids, that a frame looks at for pending hints. That takes a person-sized object
     * through about forty frames. A hint that needs more stays pending.
     */
    private static final int MAX_PENDING_WORK = 16;

    /** The same in a frame with a deadline. That takes about 0.1 s, and more would make a live camera skip frames. */
    private static final int MAX_LIVE_PENDING_WORK = 8;

    /** The same for applied hints: dozens of objects, or a few that fill a moving view. Past it, the oldest end. */
    private static final int MAX_APPLIED_WORK = 5;

    /** Finding an object takes at most about this many grids of work, and unpacking a frame this fraction of one. */
    private static final int SELECTION_WORK = 4;

    private static final float UNPACKING_WORK = 0.15f;

    /** The same for finding the flow across a break. */
    private static final int BREAK_WORK = 2;

    private final HintTracker hints;
    private final GreyCodec codec;
    private final FrameStep current;
    private final LabelledFrame previous;
    private final Optional<FramePair> currentPair;
    private final Size grid;
    private final int maxPendingWork;
    private float pendingWork;
    private float appliedWork;

    private HintFollower(
            HintTracker hints, GreyCodec codec, FrameStep current, byte[][] previousLab, boolean hasDeadline) {
        maxPendingWork = hasDeadline ? MAX_LIVE_PENDING_WORK : MAX_PENDING_WORK;
        this.hints = hints;
        this.codec = codec;
        this.current = current;
        grid = current.frame().grid();
        previous = new LabelledFrame(grid, previousLab, hints.history().get(1).labels(grid));
        currentPair = current.after(previous);
    }

    /** Whether the frame before the next is in the history, as it is not in a state that an earlier release stored. */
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
    public static boolean follow(
            HintTracker hints, FrameStep current, byte[][] previousLab, GreyCodec codec, boolean hasDeadline) {
        HintFollower follower = new HintFollower(hints, codec, current, previousLab, hasDeadline);
        List<TrackedHint> all = hints.tracked();
        all.forEach(TrackedHint::fallBehind);
        List<TrackedHint> newestFirst = new ArrayList<>(all);
        Collections.reverse(newestFirst);
        // If there is too much work, those that were replaced are the first to go.
        newestFirst.sort(Comparator.comparing(TrackedHint::isReplaced));
        newestFirst.stream().filter(TrackedHint::isApplied).forEach(follower::followApplied);
        all.stream().filter(hint -> !hint.isApplied()).forEach(follower::catchUp);
        hints.tracked().stream().filter(hint -> hint.lag() == 0).forEach(TrackedHint::markApplied);
        return follower.pendingWork > 0;
    }

    private void followApplied(TrackedHint hint) {
        if (hint.hint().framesLeft() <= 0) {
            hints.finish(hint, Reason.EXPIRED);
        } else if (appliedWork >= MAX_APPLIED_WORK) {
            hints.finish(hint, Reason.TOO_MANY);
        } else {
            hint.advance(previous, current, currentPair).ifPresent(reason -> hints.finish(hint, reason));
            appliedWork += workOf(hint);
        }
    }

    private float workOf(TrackedHint hint) {
        return (float) hint.object().map(TrackedObject::takeWork).orElse(0) / grid.area();
    }

    private void catchUp(TrackedHint hint) {
        Optional<Reason> end = hint.lag() < hints.history().size() ? replay(hint) : Optional.of(Reason.TOO_OLD);
        if (end.isEmpty() && hint.lag() == 1 && hasTime()) {
            end = advance(hint, previous, current, currentPair);
        }
        if (end.isPresent()) {
            hints.finish(hint, end.get());
        } else if (hint.lag() == 0) {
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
            pendingWork += to.get().continuity().isBreak() ? BREAK_WORK : 0;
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
        pendingWork += workOf(hint);
        return end;
    }

    private boolean hasTime() {
        return pendingWork < maxPendingWork;
    }

    /** Two hints are about the same object if each covers most of the other. */
    private void replaceOthers(TrackedHint hint) {
        for (TrackedHint other : hints.trackedInForce()) {
            if (other != hint
                    && 2 * other.region().count(hint.region()::contains)
                            > Math.max(other.region().area(), hint.region().area())) {
                hints.replace(other, hint);
            }
        }
    }
}
