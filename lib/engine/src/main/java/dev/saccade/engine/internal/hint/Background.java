package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Box;

/**
 * What a fixed camera shows around and behind a moving object, as far as it has been seen. It finds the parts that the
 * model misses and that move too slowly for the flow, such as legs. It covers a window that moves with the object.
 */
record Background(RegionColours seen) {
    static final Background UNKNOWN = new Background(RegionColours.NONE);

    /** The log-odds of a cell that is just as the background, and of one that is nothing like it. */
    private static final float SAME_LOG_ODDS = -1.2f;

    private static final float DIFFERENT_LOG_ODDS = 1.8f;

    /** In levels: the distance that is halfway between those. */
    private static final float HALF_DISTANCE = 20;

    /** A shadow takes at most this fraction of the lightness, and moves the colour by at most these levels. */
    private static final float SHADOW_DARKENING = 0.8f;

    private static final int SHADOW_COLOUR_DISTANCE = 16;

    /** In levels a frame. */
    private static final int ADAPTATION = 3;

    /** A cell's log-odds of showing the object, from whether it differs from the background. */
    float logOdds(LabelledFrame frame, int x, int y) {
        if (!seen.region().contains(x, y)) {
            return 0;
        }
        int at = y * frame.grid().width() + x;
        int distance = seen.distance(x, y, frame, at);
        int darkening = seen.lightness(x, y) - (frame.lab()[0][at] & 255);
        boolean shadow = darkening > 0
                && darkening < SHADOW_DARKENING * seen.lightness(x, y)
                && distance - darkening <= SHADOW_COLOUR_DISTANCE;
        float difference = distance / HALF_DISTANCE;
        float logOdds = DIFFERENT_LOG_ODDS + (SAME_LOG_ODDS - DIFFERENT_LOG_ODDS) / (1 + difference * difference);
        return shadow ? Math.min(0, logOdds) : logOdds;
    }

    /** The background after a frame in which the object has this region. */
    Background after(LabelledFrame frame, Region object, int margin) {
        Box window = Region.widen(object.bounds(), margin, frame.grid());
        int[] distances = Shapes.distances(window, object::contains);
        Region next =
                Region.of(window, (x, y) -> seen.region().contains(x, y) || distances[Region.index(window, x, y)] > 1);
        return new Background(seen.updated(frame, next, ADAPTATION, (x, y) -> !object.contains(x, y)));
    }
}
