package dev.saccade.engine.internal.kernel;

/** A square of an image with its gradients, row by row, and the sums that the last kernel made over it. */
public final class Patch {
    /** The side in pixels. A row is one vector. */
    public static final int SIDE = 8;
    /** The number of pixels. */
    public static final int AREA = SIDE * SIDE;

    private static final int MAX_SUMS = 5;

    final float[] pixels = new float[AREA];
    final float[] gradientX = new float[AREA];
    final float[] gradientY = new float[AREA];
    /**
     * A row for each sum, with the total of each column of the patch. Rounding depends on the order of additions, so
     * every kernel adds down the columns, and leaves adding across them to {@link #sum}.
     */
    final float[] columnSums = new float[MAX_SUMS * SIDE];

    /** One of the last kernel's sums, counted from 0. */
    public float sum(int which) {
        int at = which * SIDE;
        float[] sums = columnSums;
        return ((sums[at] + sums[at + 1]) + (sums[at + 2] + sums[at + 3]))
                + ((sums[at + 4] + sums[at + 5]) + (sums[at + 6] + sums[at + 7]));
    }
}
