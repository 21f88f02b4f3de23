package dev.saccade.engine.internal.kernel;

/**
 * Where the cells of one row of a grid were in an earlier frame, by column. Positions are in units of {@code 1 / UNIT}
 * cell, and are clamped to the range from 0 to {@code lastX} or {@code lastY}.
 */
public record RowOrigins(int lastX, int lastY, int[] x, int[] y) {
    /** The bits of a position that hold its fraction of a cell. */
    public static final int FRACTION_BITS = 5;
    /** One cell. */
    public static final int UNIT = 1 << FRACTION_BITS;

    /**
     * Adding this to a float under 2^22 rounds it to an integer, which is then in the sum's low bits. Java 17 has no
     * SIMD form of a cast from float to int.
     */
    static final float ROUNDER = 0x1.8p23f;

    static final int ROUNDER_BITS = Float.floatToRawIntBits(ROUNDER);

    /** Allocates for rows of this width. */
    public RowOrigins(int width, int lastX, int lastY) {
        this(lastX, lastY, new int[width], new int[width]);
    }
}
