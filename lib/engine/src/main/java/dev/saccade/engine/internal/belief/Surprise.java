package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.motion.ChangedTiles;

/**
 * How much an observation contradicts labels of which the belief is sure. Neither the network's flicker nor a small error
 * in the flow does that, so one of the two is worse than its variance says. This is the innovation by which the filter
 * adapts.
 *
 * @param fraction of the observed cells, those in which both are sure and disagree. Each counts inversely to its standard
 *     deviation, since a coarse probe misses thin objects through no fault of the belief
 * @param unchanged by observed class: the fraction in which it contradicts the belief although the pixels have not
 *     changed. Each cell counts as far as the belief has seen it well
 */
record Surprise(float fraction, float[] unchanged) {
    /** A probability from this, out of 255, is sure. */
    private static final int SURE = 200;

    /** Video at 10 frames a second or more measured 0.02% to 0.6% of cells, and video at 1 a second about 5%. */
    private static final float NORMAL_FRACTION = 0.01f;

    /** With at most this factor a window still labels a new object, under which the flow has lost track. */
    private static final float MAX_WINDOW_FACTOR = 6;

    /** Every second cell along each side is read. */
    private static final int STEP = 2;

    /** The factor by which a variance must have been too low, to explain this fraction of cells; at least 1. */
    static float varianceFactor(float fraction) {
        float excess = fraction / NORMAL_FRACTION;
        return excess > 1 ? excess * excess : 1;
    }

    static Surprise measure(Posterior prior, Observation observation, ChangedTiles changed) {
        float[] unchanged = new float[256];
        Box box = observation.box();
        int seen = 0;
        float total = 0;
        for (int y = box.top(); y < box.bottom(); y += STEP) {
            int from = (y - box.top()) * box.width();
            for (int x = box.left(), at = y * prior.size().width() + x;
                    x < box.right();
                    x += STEP, at += STEP, from += STEP) {
                float noise = observation.variance()[from];
                if (noise == Float.POSITIVE_INFINITY) {
                    continue;
                }
                seen++;
                long believed = prior.cells().get(at);
                long observed = observation.cells()[from];
                if (PackedCell.label(believed ^ observed, 0) != 0 && PackedCell.probability(believed, 0) >= SURE) {
                    total += PackedCell.probability(observed, 0) >= SURE ? 1 / (float) Math.sqrt(noise) : 0;
                    float weight =
                            (float) Belief.VARIANCE_UNIT / Math.max(Belief.VARIANCE_UNIT, prior.variance()[at] & 255);
                    unchanged[PackedCell.label(observed, 0)] += changed.contains(x, y) ? 0 : weight;
                }
            }
        }
        for (int label = 0; label < unchanged.length; label++) {
            unchanged[label] /= Math.max(1, seen);
        }
        return new Surprise(total / Math.max(1, seen), unchanged);
    }

    /**
     * The factor by which a window's variance is too low, where it gives this class. Seen through a small window, the
     * road around a car may look like a building, and the car would trail a halo of that class. Such an error spreads
     * over cells whose pixels have not changed, and a new object does not.
     */
    float windowFactor(int label) {
        float factor = varianceFactor(unchanged[label]);
        return factor < MAX_WINDOW_FACTOR ? factor : MAX_WINDOW_FACTOR;
    }
}
