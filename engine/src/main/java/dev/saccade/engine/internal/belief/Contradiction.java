package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.motion.FlowResidual;

/**
 * How often an observation and the belief are both sure of a cell, and disagree. Neither the network's flicker nor a
 * small error in the flow does that, so it shows a belief that is worse than its variance says.
 */
public final class Contradiction {
    /** A probability from this, out of 255, is sure. */
    private static final int SURE = 200;

    /** Video at 10 frames a second or more measured 0.02% to 0.6% of cells, and video at 1 a second about 5%. */
    private static final float MAX_NORMAL_FRACTION = 0.01f;

    /**
     * The flow's misalignment at which that fraction is reached. The median is 0.1 to 0.3 on drives that the flow
     * follows, and 0.6 to 0.8 on CamVid at 1 or 2 frames a second.
     */
    private static final float MAX_NORMAL_MISALIGNMENT = 0.4f;

    /** About what video at one frame a second measures. */
    public static final float FAILED_FLOW_FRACTION = 0.04f;

    private Contradiction() {}

    /**
     * The fraction to expect from the flow's error alone. A network that is seldom sure, as at dusk or in a place
     * unlike those that it was trained on, shows little contradiction however wrong the belief is.
     */
    public static float expectedFrom(FlowResidual residual) {
        float ratio = residual.misalignment() / MAX_NORMAL_MISALIGNMENT;
        return Math.min(FAILED_FLOW_FRACTION, MAX_NORMAL_FRACTION * ratio * ratio);
    }

    /** The fraction of such cells, among every second one along each side of a box within the observation's. */
    static float measure(Posterior prior, Observation observation, Box within) {
        Box box = observation.box();
        int samples = 0;
        int contradicted = 0;
        for (int y = within.top(); y < within.bottom(); y += 2) {
            for (int x = within.left(); x < within.right(); x += 2, samples++) {
                long believed = prior.cells()[y * prior.size().width() + x];
                long observed = observation.cells()[(y - box.top()) * box.width() + x - box.left()];
                if (PackedCell.label(believed ^ observed, 0) != 0
                        && Math.min(PackedCell.probability(believed, 0), PackedCell.probability(observed, 0)) >= SURE) {
                    contradicted++;
                }
            }
        }
        return (float) contradicted / Math.max(1, samples);
    }

    /** The factor by which the variance must have been too low, to explain this fraction; at least 1. */
    public static float varianceFactor(float fraction) {
        float excess = fraction / MAX_NORMAL_FRACTION;
        return Math.max(1, excess * excess);
    }
}
