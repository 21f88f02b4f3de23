package dev.saccade.engine.internal.image;

/**
 * Converts sRGB to 8-bit CIE Lab as OpenCV defines it: lightness scaled to 255, and 128 added to a and b. Looking up
 * each primary's share of X, Y and Z at once makes it several times faster than OpenCV's conversion, and it writes
 * planes.
 */
final class LabConverter {
    /** X, Y and Z are fractions of their value for white, of which this is the whole. */
    private static final int WHITE = 8 * 255;
    /** The table entries of a primary have this many more bits than that, which are dropped after adding them. */
    private static final int GUARD_BITS = 8;
    /** The bits of each of X, Y and Z in a table entry. X is lowest. */
    private static final int FIELD_BITS = 20;

    private static final int INDEX_MASK = 2047;
    /** The fraction bits of {@link #CUBE_ROOT}. */
    private static final int SHIFT = 15;

    private static final int COLOUR_ZERO = (128 << SHIFT) + (1 << (SHIFT - 1));

    // The columns of the matrix from linear sRGB to XYZ (IEC 61966-2-1), over the D65 white.
    private static final long[] RED = primary(0.412453 / 0.950456, 0.212671, 0.019334 / 1.088754);
    private static final long[] GREEN = primary(0.357580 / 0.950456, 0.715160, 0.119193 / 1.088754);
    private static final long[] BLUE = primary(0.180423 / 0.950456, 0.072169, 0.950227 / 1.088754);

    /** Lab's function f: a cube root, with a straight part near black. */
    private static final char[] CUBE_ROOT = new char[INDEX_MASK + 1];

    private static final byte[] LIGHTNESS = new byte[INDEX_MASK + 1];

    static {
        for (int i = 0; i <= WHITE; i++) {
            double fraction = (double) i / WHITE;
            double root = fraction > 0.008856 ? StrictMath.cbrt(fraction) : 7.787 * fraction + 16.0 / 116;
            CUBE_ROOT[i] = (char) Math.round(root * (1 << SHIFT));
            LIGHTNESS[i] = (byte) Math.round(2.55 * (116 * root - 16));
        }
    }

    private LabConverter() {}

    private static long[] primary(double x, double y, double z) {
        long[] table = new long[256];
        for (int level = 0; level < table.length; level++) {
            double encoded = level / 255.0;
            double linear = encoded <= 0.04045 ? encoded / 12.92 : StrictMath.pow((encoded + 0.055) / 1.055, 2.4);
            table[level] =
                    field(x * linear) | (field(y * linear) << FIELD_BITS) | (field(z * linear) << (2 * FIELD_BITS));
        }
        return table;
    }

    /** Each of the three primaries adds a sixth, so that dropping the guard bits rounds their sum. */
    private static long field(double fraction) {
        return Math.round((fraction * WHITE + 1.0 / 6) * (1 << GUARD_BITS));
    }

    /** Overwrites the pixels from {@code start} to {@code end} of three planes, for L, a and b. */
    static void convert(byte[] bgr, int start, int end, byte[][] planes) {
        byte[] lightness = planes[0];
        byte[] a = planes[1];
        byte[] b = planes[2];
        for (int at = start; at < end; at++) {
            long xyz = BLUE[bgr[3 * at] & 255] + GREEN[bgr[3 * at + 1] & 255] + RED[bgr[3 * at + 2] & 255];
            int x = (int) (xyz >>> GUARD_BITS) & INDEX_MASK;
            int y = (int) (xyz >>> (GUARD_BITS + FIELD_BITS)) & INDEX_MASK;
            int z = (int) (xyz >>> (GUARD_BITS + 2 * FIELD_BITS)) & INDEX_MASK;
            int rootY = CUBE_ROOT[y];
            lightness[at] = LIGHTNESS[y];
            a[at] = (byte) ((500 * (CUBE_ROOT[x] - rootY) + COLOUR_ZERO) >> SHIFT);
            b[at] = (byte) ((200 * (rootY - CUBE_ROOT[z]) + COLOUR_ZERO) >> SHIFT);
        }
    }
}
