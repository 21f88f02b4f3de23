package dev.saccade.sink.h264;

/**
 * The integer transform of a 4x4 block, and its quantisation (section 8.5.12). A block's coefficients are four longs,
 * one for each vertical frequency. Each is the sum of four signed 16-bit lanes, one for each horizontal frequency from
 * the lowest bits, so that one addition works on four coefficients.
 */
final class BlockTransform {
    /** The quantisation parameter. Flat colour over video looks clean at it. The scales below are for this value. */
    static final int QP = 28;
    /** By raster position, the place in the zigzag scan. */
    static final int[] SCAN = {0, 1, 5, 6, 2, 4, 7, 12, 3, 8, 11, 13, 9, 10, 14, 15};

    /** By raster position, what a decoder multiplies a level by. */
    private static final int[] SCALES = {256, 320, 256, 320, 320, 400, 320, 400, 256, 320, 256, 320, 320, 400, 320, 400
    };
    /** By raster position, the coefficient that a level of 1 stands for, in quarters. */
    private static final int[] STEPS = {256, 400, 256, 400, 400, 625, 400, 625, 256, 400, 256, 400, 400, 625, 400, 625};
    /** A coefficient is rounded up only from this part of a step, since smaller levels take fewer bits. */
    private static final double DEAD_ZONE = 0.7;

    private static final int FRACTION_BITS = 19;
    private static final int ROUNDING = (int) ((1 - DEAD_ZONE) * (1 << FRACTION_BITS));
    private static final int[] RECIPROCALS = new int[16];

    static {
        for (int i = 0; i < RECIPROCALS.length; i++) {
            RECIPROCALS[i] = (4 << FRACTION_BITS) / STEPS[i];
        }
    }

    private static final long SIGN_BITS = 0x8000800080008000L;
    private static final long DC_SIGN_BIT = 0x8000L;
    /** Added to a row, each sets the sign bit of the lanes that reach the dead zone's end. */
    private static final long EVEN_ROW_BIAS = SIGN_BITS - lanes(threshold(0), threshold(1), threshold(2), threshold(3));

    private static final long ODD_ROW_BIAS = SIGN_BITS - lanes(threshold(4), threshold(5), threshold(6), threshold(7));
    /** The columns of the forward transform's matrix. */
    private static final long COLUMN_0 = lanes(1, 2, 1, 1);

    private static final long COLUMN_1 = lanes(1, 1, -1, -2);
    private static final long COLUMN_2 = lanes(1, -1, -1, 2);
    private static final long COLUMN_3 = lanes(1, -2, 1, -1);

    private BlockTransform() {}

    private static long lanes(long first, long second, long third, long fourth) {
        return first + (second << 16) + (third << 32) + (fourth << 48);
    }

    /** The smallest coefficient whose level is not zero. */
    private static int threshold(int position) {
        return ((1 << FRACTION_BITS) - ROUNDING - 1) / RECIPROCALS[position] + 1;
    }

    /** Transforms the block whose top left is {@code samples[first]}, into four longs from {@code into[at]}. */
    static void forward(byte[] samples, int first, int stride, long[] into, int at) {
        long top = forwardRow(samples, first);
        long upper = forwardRow(samples, first + stride);
        long lower = forwardRow(samples, first + 2 * stride);
        long bottom = forwardRow(samples, first + 3 * stride);
        into[at] = top + bottom + (upper + lower);
        into[at + 1] = 2 * (top - bottom) + (upper - lower);
        into[at + 2] = top + bottom - (upper + lower);
        into[at + 3] = top - bottom - 2 * (upper - lower);
    }

    private static long forwardRow(byte[] samples, int at) {
        return (samples[at] & 255) * COLUMN_0
                + (samples[at + 1] & 255) * COLUMN_1
                + (samples[at + 2] & 255) * COLUMN_2
                + (samples[at + 3] & 255) * COLUMN_3;
    }

    /** The sign bits of the lanes that quantise to something other than zero. The row's number gives its frequency. */
    static long significant(long coefficients, int row) {
        long bias = (row & 1) == 0 ? EVEN_ROW_BIAS : ODD_ROW_BIAS;
        return ((bias + coefficients) | (bias - coefficients)) & SIGN_BITS;
    }

    /** The sum of a block's samples, from its first long. */
    static int dc(long coefficients) {
        return (short) coefficients;
    }

    /**
     * Quantises a block but for its DC coefficient. Returns a bit for each place in the scan whose level is not zero,
     * and writes only those to {@code levels}, from {@code start}.
     */
    static int quantiseAc(long[] coefficients, int at, int[] levels, int start) {
        int nonZero = 0;
        for (int row = 0; row < 4; row++) {
            long lanes = coefficients[at + row];
            long left = significant(lanes, row) & (row == 0 ? ~DC_SIGN_BIT : -1);
            for (; left != 0; left &= left - 1) {
                int lane = Long.numberOfTrailingZeros(left) >> 4;
                // The sign bits are added first, so that no negative lane borrows from the next.
                int coefficient = ((int) ((lanes + SIGN_BITS) >>> (16 * lane)) & 0xFFFF) - 0x8000;
                int position = 4 * row + lane;
                int level = (Math.abs(coefficient) * RECIPROCALS[position] + ROUNDING) >> FRACTION_BITS;
                levels[start + SCAN[position]] = coefficient < 0 ? -level : level;
                nonZero |= 1 << SCAN[position];
            }
        }
        return nonZero;
    }

    /** Overwrites 16 values with exactly the residual that a decoder gets, from a scaled DC value and the AC levels. */
    static void inverse(int dc, int[] levels, int start, int nonZero, int[] residual) {
        for (int position = 1; position < 16; position++) {
            int place = SCAN[position];
            residual[position] = ((nonZero >> place) & 1) * levels[start + place] * SCALES[position];
        }
        // The 32 reaches every sample, and rounds the final shift.
        residual[0] = dc + 32;
        for (int row = 0; row < 4; row++) {
            inverseLine(residual, 4 * row, 1, 0);
        }
        for (int column = 0; column < 4; column++) {
            inverseLine(residual, column, 4, 6);
        }
    }

    private static void inverseLine(int[] values, int at, int step, int shift) {
        int evenSum = values[at] + values[at + 2 * step];
        int evenDifference = values[at] - values[at + 2 * step];
        int oddSum = values[at + step] + (values[at + 3 * step] >> 1);
        int oddDifference = (values[at + step] >> 1) - values[at + 3 * step];
        values[at] = (evenSum + oddSum) >> shift;
        values[at + step] = (evenDifference + oddDifference) >> shift;
        values[at + 2 * step] = (evenDifference - oddDifference) >> shift;
        values[at + 3 * step] = (evenSum - oddSum) >> shift;
    }

    /** The Hadamard transform of 2x2 or 4x4 DC values, in place. It is its own inverse, but for a factor. */
    static void hadamard(int[] values, int side) {
        if (side == 2) {
            int topSum = values[0] + values[1];
            int topDifference = values[0] - values[1];
            int bottomSum = values[2] + values[3];
            int bottomDifference = values[2] - values[3];
            values[0] = topSum + bottomSum;
            values[1] = topDifference + bottomDifference;
            values[2] = topSum - bottomSum;
            values[3] = topDifference - bottomDifference;
            return;
        }
        for (int line = 0; line < 4; line++) {
            hadamardLine(values, 4 * line, 1);
        }
        for (int line = 0; line < 4; line++) {
            hadamardLine(values, line, 4);
        }
    }

    private static void hadamardLine(int[] values, int at, int step) {
        int outerSum = values[at] + values[at + 3 * step];
        int outerDifference = values[at] - values[at + 3 * step];
        int innerSum = values[at + step] + values[at + 2 * step];
        int innerDifference = values[at + step] - values[at + 2 * step];
        values[at] = outerSum + innerSum;
        values[at + step] = outerDifference + innerDifference;
        values[at + 2 * step] = outerSum - innerSum;
        values[at + 3 * step] = outerDifference - innerDifference;
    }
}
