package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.Motion;

/** The variance that cells gain from one frame to the next, in the belief's stored units. A workspace for one grid. */
public final class ProcessNoise {
    // Halving or doubling any of these weights changed mIoU by less than another random seed does.
    /** For each frame, or for each 1/15 s if frames are further apart. */
    private static final float PER_INTERVAL = 1;

    private static final float PER_RESIDUAL_LEVEL = 0.5f;
    /** A large flow residual means a new object rather than a small tracking error, so its square counts too. */
    private static final float PER_SQUARED_RESIDUAL_LEVEL = 0.04f;
    /** A flow residual up to this many grey levels is sensor noise and compression. */
    private static final float NOISE_LEVELS = 3;
    /** The lowest frame rate at which the weights have been measured to work: CamVid's. */
    private static final double REFERENCE_FPS = 15;
    /**
     * The flow's misalignment from which it is failing. The median is 0.1 to 0.3 on drives that the flow follows, and
     * 0.6 to 0.8 on CamVid at 1 or 2 frames a second. Beyond twice this, the belief is as good as lost.
     */
    private static final float MAX_NORMAL_MISALIGNMENT = 0.4f;

    private final byte[] processNoise;

    ProcessNoise(Size grid) {
        processNoise = new byte[grid.half().area()];
    }

    /**
     * How many times faster than usual the variance grows: as the camera's recent surprise says, or as the flow's own
     * error does in a moving view. A network that is seldom sure, as at dusk, is never surprised however wrong the
     * belief is.
     */
    public static float factor(Motion motion, float surprise) {
        float error =
                motion.changed().isAll() ? Math.min(2, motion.residual().misalignment() / MAX_NORMAL_MISALIGNMENT) : 0;
        return Math.max(Surprise.varianceFactor(surprise), error * error * error * error);
    }

    /**
     * The unsigned variance gained, times {@code factor}, on a grid half as fine as the belief's. The next call
     * overwrites it.
     */
    byte[] compute(Motion motion, double elapsedSeconds, float factor) {
        float[] residual = motion.residual().levels();
        // A faster camera still counts one interval a frame, because every warp adds an error of its own.
        long intervals = Math.max(1, Math.min(Belief.MAX_VARIANCE, Math.round(elapsedSeconds * REFERENCE_FPS)));
        for (int at = 0; at < processNoise.length; at++) {
            float excess = residual[at] - NOISE_LEVELS;
            excess = 0.5f * (excess + Math.abs(excess));
            float gained =
                    PER_INTERVAL * intervals + excess * (PER_RESIDUAL_LEVEL + PER_SQUARED_RESIDUAL_LEVEL * excess);
            processNoise[at] = (byte) Math.min(Belief.MAX_VARIANCE, (int) (factor * gained + 0.5f));
        }
        return processNoise;
    }
}
