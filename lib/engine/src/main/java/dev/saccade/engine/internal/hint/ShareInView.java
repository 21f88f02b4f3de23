package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;

/**
 * The fraction of an object that has not crossed the frame's edge, added up from its motion. The region's area cannot tell
 * this, since it may have taken in other things on the way, such as the next parked car.
 */
record ShareInView(float fraction) {
    static final ShareInView WHOLE = new ShareInView(1);

    /** Below these fractions the object is on its way out, must touch the edge, and has left. */
    private static final float LEAVING = 0.85f;

    private static final float AT_EDGE = 0.5f;
    private static final float GONE = 0.1f;

    /** After a motion that has kept only {@code moved} of a region in the frame. */
    ShareInView afterExit(Region last, Region moved) {
        return new ShareInView(fraction * moved.area() / last.area());
    }

    /** After a shift by whole cells that may have brought some of a region into the frame. */
    ShareInView afterEntry(Region region, Shift shift, Size grid) {
        if (fraction >= AT_EDGE && region.countAtEdge(grid) == 0) {
            return WHOLE;
        }
        int seenBefore = region.before(shift.reversed(), grid).area();
        return new ShareInView(Math.min(1, fraction * region.area() / Math.max(1, seenBefore)));
    }

    boolean isLeaving() {
        return fraction < LEAVING;
    }

    /** Whether a region can no longer be the object, which once had an area of {@code peakArea}. */
    boolean hasLeft(Region region, float peakArea, Size grid) {
        return (isLeaving() && Math.min(fraction, region.area() / peakArea) < GONE)
                || (fraction < AT_EDGE && region.countAtEdge(grid) == 0);
    }
}
