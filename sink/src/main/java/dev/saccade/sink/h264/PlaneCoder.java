package dev.saccade.sink.h264;

import java.nio.ByteBuffer;

/**
 * Codes one plane's part of each macroblock: 4x4 blocks of luma or 2x2 of chroma, each of 4x4 samples. Macroblocks come
 * in raster order. Each is predicted by the mean of its decoded neighbours' edges (DC prediction, sections 8.3.3.3 and
 * 8.3.4), so of the decoded picture only the sums along those edges are ever computed.
 */
final class PlaneCoder {
    private static final int LUMA_SIDE = 4;
    /** The order in which a macroblock's luma blocks are written, as raster positions. */
    private static final int[] LUMA_ORDER = {0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15};

    private static final int MID_GREY = 128;
    /** In place of a sum: the neighbour is outside the picture or was skipped, and may not be predicted from. */
    private static final int UNAVAILABLE = -1;

    /** Blocks along a macroblock's side. */
    private final int side;

    private final int blocks;
    private final int width;
    private final int height;
    /** The samples of the current row of macroblocks, with the picture's last row and column repeated to fill it. */
    private final byte[] strip;

    private final int stripWidth;
    /** The current macroblock's coefficients, and those of every macroblock when it was last coded. */
    private final long[] coefficients;

    private final long[] lastCoded;
    /** By block, 16 levels in scan order, and a bit for each that is not zero. */
    private final int[] acLevels;

    private final int[] acNonZero;
    private final int[] dcLevels;
    /** For each column of blocks, the decoded samples' sum along the edge above, and that block's number of levels. */
    private final int[] topSums;

    private final int[] topCounts;
    /** The same for each of the macroblock's rows of blocks, on the left. */
    private final int[] leftSums;

    private final int[] leftCounts;
    private final int[] predictions;
    private final int[] dcValues;
    private final int[] residual = new int[16];
    private int dcNonZero;
    private boolean hasAc;
    private int row;
    private int column;

    /** The size is the plane's, in samples. */
    PlaneCoder(boolean luma, int width, int height) {
        this.width = width;
        this.height = height;
        side = luma ? LUMA_SIDE : LUMA_SIDE / 2;
        blocks = side * side;
        int columns = (width - 1) / (4 * side) + 1;
        int rows = (height - 1) / (4 * side) + 1;
        stripWidth = 4 * side * columns;
        strip = new byte[4 * side * stripWidth];
        coefficients = new long[4 * blocks];
        lastCoded = new long[coefficients.length * columns * rows];
        acLevels = new int[16 * blocks];
        acNonZero = new int[blocks];
        dcLevels = new int[blocks];
        topSums = new int[side * columns];
        topCounts = new int[side * columns];
        leftSums = new int[side];
        leftCounts = new int[side];
        predictions = new int[blocks];
        dcValues = new int[blocks];
    }

    /** Reads a row of macroblocks from a plane. */
    void startRow(int macroblockRow, ByteBuffer samples, int stride) {
        row = macroblockRow;
        for (int y = 0; y < 4 * side; y++) {
            int start = y * stripWidth;
            samples.get(Math.min(height - 1, 4 * side * row + y) * stride, strip, start, width);
            for (int x = width; x < stripWidth; x++) {
                strip[start + x] = strip[start + width - 1];
            }
        }
    }

    /** Moves to a macroblock, and says whether it differs from when it was last coded by enough to be seen. */
    boolean startMacroblock(int macroblockColumn) {
        column = macroblockColumn;
        for (int y = 0, at = 0; y < side; y++) {
            for (int x = 0; x < side; x++, at += 4) {
                BlockTransform.forward(strip, 4 * (y * stripWidth + column * side + x), stripWidth, coefficients, at);
            }
        }
        for (int i = 0, last = lastCodedStart(); i < coefficients.length; i++) {
            if (BlockTransform.significant(coefficients[i] - lastCoded[last + i], i) != 0) {
                return true;
            }
        }
        return false;
    }

    private int lastCodedStart() {
        return (row * (stripWidth / 4) + column * side) * 4 * side;
    }

    /** Leaves the macroblock as the previous picture has it. */
    void skip() {
        for (int i = 0; i < side; i++) {
            topSums[column * side + i] = UNAVAILABLE;
            topCounts[column * side + i] = 0;
            leftSums[i] = UNAVAILABLE;
            leftCounts[i] = 0;
        }
    }

    /** Finds the macroblock's levels. */
    void quantise() {
        System.arraycopy(coefficients, 0, lastCoded, lastCodedStart(), coefficients.length);
        predict();
        int anyAc = 0;
        for (int block = 0; block < blocks; block++) {
            // A flat prediction changes only the DC coefficient.
            dcValues[block] = BlockTransform.dc(coefficients[4 * block]) - 16 * predictions[block];
            acNonZero[block] = BlockTransform.quantiseAc(coefficients, 4 * block, acLevels, 16 * block);
            anyAc |= acNonZero[block];
        }
        hasAc = anyAc != 0;
        quantiseDc();
        for (int i = 0; i < side; i++) {
            decodeEdges(i, side - 1);
            if (i < side - 1) {
                decodeEdges(side - 1, i);
            }
        }
    }

    private void predict() {
        boolean top = row > 0 && topSums[column * side] != UNAVAILABLE;
        boolean left = column > 0 && leftSums[0] != UNAVAILABLE;
        if (side == LUMA_SIDE) {
            int sum = 0;
            for (int i = 0; i < side; i++) {
                sum += (top ? topSums[column * side + i] : 0) + (left ? leftSums[i] : 0);
            }
            int mean = mean(sum, 4, top, left);
            for (int block = 0; block < blocks; block++) {
                predictions[block] = mean;
            }
            return;
        }
        for (int block = 0; block < blocks; block++) {
            int x = block & 1;
            int y = block >> 1;
            // A chroma block that touches only one of the two edges uses that alone, if it can.
            boolean useTop = top && !(left && y > x);
            boolean useLeft = left && !(top && x > y);
            int sum = (useTop ? topSums[column * side + x] : 0) + (useLeft ? leftSums[y] : 0);
            predictions[block] = mean(sum, 2, useTop, useLeft);
        }
    }

    /** The rounded mean of one or two edges, each of 2^{@code edgeBits} samples. */
    private static int mean(int sum, int edgeBits, boolean top, boolean left) {
        int bits = top && left ? edgeBits + 1 : edgeBits;
        return top || left ? (sum + (1 << (bits - 1))) >> bits : MID_GREY;
    }

    /**
     * Quantises the blocks' DC values together, and replaces them with what a decoder gets (sections 8.5.10 and
     * 8.5.11). At {@link BlockTransform#QP} the steps are powers of two.
     */
    private void quantiseDc() {
        boolean luma = side == LUMA_SIDE;
        int stepBits = luma ? 8 : 7;
        int rounding = (1 << stepBits) * 3 / 8;
        BlockTransform.hadamard(dcValues, side);
        int nonZero = 0;
        for (int i = 0; i < blocks; i++) {
            int level = (Math.abs(dcValues[i]) + rounding) >> stepBits;
            int place = luma ? BlockTransform.SCAN[i] : i;
            dcLevels[place] = dcValues[i] < 0 ? -level : level;
            nonZero |= Math.min(1, level) << place;
            dcValues[i] = dcLevels[place] * (luma ? 64 : 128);
        }
        dcNonZero = nonZero;
        BlockTransform.hadamard(dcValues, side);
    }

    /** Decodes a block on the macroblock's right or lower edge, for the predictions of the next macroblocks. */
    private void decodeEdges(int x, int y) {
        int block = y * side + x;
        int prediction = predictions[block];
        int bottom = 0;
        int right = 0;
        if (acNonZero[block] == 0) {
            bottom = 4 * clip(prediction + ((dcValues[block] + 32) >> 6));
            right = bottom;
        } else {
            BlockTransform.inverse(dcValues[block], acLevels, 16 * block, acNonZero[block], residual);
            for (int i = 0; i < 4; i++) {
                bottom += clip(prediction + residual[12 + i]);
                right += clip(prediction + residual[4 * i + 3]);
            }
        }
        if (y == side - 1) {
            topSums[column * side + x] = bottom;
        }
        if (x == side - 1) {
            leftSums[y] = right;
        }
    }

    private static int clip(int sample) {
        return Math.max(0, Math.min(255, sample));
    }

    boolean hasDc() {
        return dcNonZero != 0;
    }

    boolean hasAc() {
        return hasAc;
    }

    void writeDc(NalWriter out) {
        Cavlc.write(out, dcLevels, 0, blocks, dcNonZero, side == LUMA_SIDE ? context(0, 0) : Cavlc.CHROMA_DC);
    }

    /** Ends the macroblock. {@code coded} says whether its header has announced AC levels for this plane. */
    void writeAc(NalWriter out, boolean coded) {
        for (int i = 0; coded && i < blocks; i++) {
            int block = side == LUMA_SIDE ? LUMA_ORDER[i] : i;
            int x = block & (side - 1);
            int y = side == LUMA_SIDE ? block >> 2 : block >> 1;
            Cavlc.write(out, acLevels, 16 * block + 1, 15, acNonZero[block] >> 1, context(x, y));
            topCounts[column * side + x] = Integer.bitCount(acNonZero[block]);
            leftCounts[y] = Integer.bitCount(acNonZero[block]);
        }
        for (int i = 0; !coded && i < side; i++) {
            topCounts[column * side + i] = 0;
            leftCounts[i] = 0;
        }
    }

    /** The mean number of levels in the blocks above and on the left (section 9.2.1). */
    private int context(int x, int y) {
        boolean top = row > 0 || y > 0;
        boolean left = column > 0 || x > 0;
        int sum = (top ? topCounts[column * side + x] : 0) + (left ? leftCounts[y] : 0);
        return top && left ? (sum + 1) >> 1 : sum;
    }
}
