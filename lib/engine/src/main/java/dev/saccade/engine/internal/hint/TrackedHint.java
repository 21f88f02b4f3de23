package dev.saccade.engine.internal.hint;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.hint.HintStatus.Reason;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One hint that is pending or applied, with its object once that has been found. */
final class TrackedHint {
    private Hint hint;

    /** How many frames it is behind the camera's newest. */
    private int lag;

    private boolean applied;
    private @Nullable TrackedObject object;

    /** The id of the later hint that has taken its object. It is still followed, in case that one is undone. */
    private @Nullable String replacedBy;

    TrackedHint(Hint hint, int lag, boolean applied, @Nullable TrackedObject object) {
        this.hint = hint;
        this.lag = lag;
        this.applied = applied;
        this.object = object;
    }

    /** Counts a new frame, which it has yet to be moved on to. */
    void fallBehind() {
        lag++;
        if (applied) {
            hint = new Hint(hint.id(), hint.label(), hint.x(), hint.y(), hint.framesLeft() - 1);
        }
    }

    /**
     * Moves on by one frame.
     *
     * @param pair {@code step} joined to {@code previous}; empty at a scene cut
     * @return why it cannot go on, if it cannot
     */
    Optional<Reason> advance(LabelledFrame previous, FrameStep step, Optional<FramePair> pair) {
        lag--;
        if (pair.isEmpty()) {
            return Optional.of(Reason.SCENE_CUT);
        }
        Size grid = previous.grid();
        // The motion in its first step may be wrong, and then does not show that the object was leaving.
        boolean wasFollowed = object != null;
        if (object == null) {
            int cell = hint.cell(grid);
            object = TrackedObject.at(pair.get().reversed(previous), cell % grid.width(), cell / grid.width());
        }
        if (step.continuity() == Continuity.STILL && !object.region().isEmpty()) {
            return Optional.empty();
        }
        if (!object.follow(pair.get(), step.mayReplaceObjects(pair.get()))) {
            return Optional.of(wasFollowed && object.isLeaving() ? Reason.LEFT : Reason.LOST);
        }
        movePoint(object, grid);
        return Optional.empty();
    }

    /** The point moves with the object, and jumps to its middle if it has slid off. */
    private void movePoint(TrackedObject moved, Size grid) {
        Region region = moved.region();
        float x = hint.x() * grid.width() - moved.velocity().x();
        float y = hint.y() * grid.height() - moved.velocity().y();
        if (region.isEmpty()) {
            return;
        } else if (x < 0 || y < 0 || !region.contains((int) x, (int) y)) {
            Box middle = Shapes.innermost(region);
            x = middle.left() + 0.5f;
            y = middle.top() + 0.5f;
        }
        hint = new Hint(hint.id(), hint.label(), x / grid.width(), y / grid.height(), hint.framesLeft());
    }

    void markApplied() {
        applied = true;
    }

    void setReplacedBy(@Nullable String id) {
        replacedBy = id;
    }

    @Nullable
    String replacedBy() {
        return replacedBy;
    }

    boolean isReplaced() {
        return replacedBy != null;
    }

    Hint hint() {
        return hint;
    }

    int lag() {
        return lag;
    }

    boolean isApplied() {
        return applied;
    }

    Optional<TrackedObject> object() {
        return Optional.ofNullable(object);
    }

    /** Its cells in the newest frame; none while it is behind. */
    Region region() {
        return lag == 0 && object != null ? object.region() : Region.EMPTY;
    }
}
