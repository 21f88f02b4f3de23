package dev.saccade.engine.internal.hint;

import dev.saccade.engine.internal.motion.Flow;
import java.util.Optional;

/**
 * A frame, and how it follows the one before it.
 *
 * @param flow from the frame back to that one; zero if the frame is still, or after a break
 */
public record FrameStep(LabelledFrame frame, Continuity continuity, Flow flow) {
    /** In cells: a camera whose view has moved by less cannot have caused a break. */
    private static final float MIN_PAN = 2;

    /** Joins it to the frame before it. Empty at a scene cut. */
    Optional<FramePair> after(LabelledFrame previous) {
        return (continuity.isBreak() ? BlockMatcher.flow(frame, previous.lab()) : Optional.of(flow))
                .map(found -> new FramePair(frame, previous.lab(), found));
    }

    /** Whether an object may have given way to a look-alike: after a gap, or after a break that no motion of the camera explains, as with fast traffic. */
    boolean mayReplaceObjects(FramePair pair) {
        return continuity.isAfterGap()
                || (continuity.isBreak() && Shift.ofCamera(pair).length() < MIN_PAN);
    }
}
