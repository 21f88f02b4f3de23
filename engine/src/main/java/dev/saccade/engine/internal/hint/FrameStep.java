package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Arrays;
import java.util.Optional;

/**
 * A frame, and how it follows the one before it.
 *
 * @param flow from the frame back to that one; zero if the frame is still, or after a break
 */
public record FrameStep(LabelledFrame frame, Continuity continuity, Flow flow) {
    /** In cells: how far a fixed camera may have swayed during a break. */
    private static final int MAX_SWAY = 6;

    /** The view is the same after a break if this fraction of its detail is, to within {@link #SAME_ERROR} levels. */
    private static final float SAME_FRACTION = 0.4f;

    private static final float SAME_ERROR = 14;

    /** In levels: the contrast with a neighbour that makes a cell a detail. Any two plain surfaces may look alike. */
    private static final int DETAIL_CONTRAST = 10;

    /** Joins it to the frame before it. Empty at a scene cut, which is a break after which little of the view is as it was. */
    Optional<FramePair> after(LabelledFrame previous) {
        FramePair pair = new FramePair(frame, previous.lab(), flow);
        if (continuity != Continuity.BREAK) {
            return Optional.of(pair);
        }
        int width = frame.grid().width();
        Region detail = Region.of(
                new Box(0, 0, width - 1, frame.grid().height()),
                (x, y) -> frame.distance(y * width + x, frame.lab(), y * width + x + 1) > DETAIL_CONTRAST);
        Shift sway = Shift.search(pair, detail, MAX_SWAY);
        if (detail.count((x, y) -> pair.error(x, y, sway) <= SAME_ERROR) <= SAME_FRACTION * detail.area()) {
            return Optional.empty();
        }
        Flow uniform = Flow.zero(frame.grid());
        Arrays.fill(uniform.x(), sway.x());
        Arrays.fill(uniform.y(), sway.y());
        return Optional.of(new FramePair(frame, previous.lab(), uniform));
    }

    boolean isAfterGap() {
        return continuity == Continuity.GAP || continuity == Continuity.BREAK;
    }
}
