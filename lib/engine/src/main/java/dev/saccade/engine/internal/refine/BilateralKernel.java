package dev.saccade.engine.internal.refine;

/**
 * A Gaussian kernel on colour and position, cut off at two standard deviations along each of its five axes.
 *
 * <p>A point's five features are packed into one long, 12 bits apart and in quarters of a deviation. One subtraction
 * then gives all five differences, and one mask says whether any is beyond the cut-off, as it is for most pairs.
 */
final class BilateralKernel {
    /** The deviation in luma, in levels out of 255. Shading changes luma within an object more than it does chroma. */
    private static final float LUMA_SIGMA = 12;

    private static final float CHROMA_SIGMA = 4;
    /** The deviation in position, in tiles. The cut-off then falls about where a tile's eight neighbours end. */
    private static final float POSITION_SIGMA = 0.75f;

    private static final int STEPS_PER_SIGMA = 4;
    private static final int BITS = 12;
    /** A 1 in each feature. */
    private static final long ONES = 1L | 1L << BITS | 1L << (2 * BITS) | 1L << (3 * BITS) | 1L << (4 * BITS);
    /** Added to each difference, so that those within the cut-off run from 0 to 15. */
    private static final int OFFSET = 2 * STEPS_PER_SIGMA;

    private static final long BEYOND_CUT_OFF = ~(15 * ONES) & Long.MAX_VALUE;
    /** The Gaussian of each offset difference. The first entry stays 0, since it has no mirror image. */
    private static final float[] GAUSSIAN = new float[16];

    static {
        for (int i = 1; i < GAUSSIAN.length; i++) {
            double deviations = (double) (i - OFFSET) / STEPS_PER_SIGMA;
            GAUSSIAN[i] = (float) StrictMath.exp(-deviations * deviations / 2);
        }
    }

    private BilateralKernel() {}

    /** Packs a point. Its position is in tiles. Only points a few tiles apart may be compared. */
    static long point(float luma, float blueChroma, float redChroma, float x, float y) {
        return feature(luma, LUMA_SIGMA, 0)
                + feature(blueChroma, CHROMA_SIGMA, 1)
                + feature(redChroma, CHROMA_SIGMA, 2)
                + feature(x, POSITION_SIGMA, 3)
                + feature(y, POSITION_SIGMA, 4);
    }

    private static long feature(float value, float sigma, int index) {
        return (long) (int) (value * (STEPS_PER_SIGMA / sigma)) << (index * BITS);
    }

    /** 1 if two points are within the cut-off and 0 if not, since a branch on it would often be mispredicted. */
    static int reaches(long a, long b) {
        return (int) ((((a + OFFSET * ONES - b) & BEYOND_CUT_OFF) - 1) >>> 63);
    }

    /** The kernel between two points that {@linkplain #reaches reach} each other. */
    static float between(long a, long b) {
        long differences = a + OFFSET * ONES - b;
        return gaussian(differences, 0)
                * gaussian(differences, 1)
                * (gaussian(differences, 2) * gaussian(differences, 3))
                * gaussian(differences, 4);
    }

    private static float gaussian(long differences, int index) {
        return GAUSSIAN[(int) (differences >> (index * BITS)) & 15];
    }
}
