package dev.saccade.media;

import java.nio.ByteBuffer;

/**
 * Passes over the Huffman codes of one scan of a JPEG file, block by block. A table is given as the offset in the file
 * of its counts of codes. Data that breaks off throws {@link BadImageException} or {@link IndexOutOfBoundsException}.
 */
final class JpegCodes {
    private static final int MAX_CODE_BITS = 16;
    /** With a size of 0, this run stands for sixteen zeros, and any other for the end of the block. */
    private static final int SIXTEEN_ZEROS = 15;

    private final ByteBuffer file;
    private final int first;
    private final int last;
    private final boolean refining;
    private int position;
    private int current;
    private int bitsLeft;
    /** How many blocks of a progressive scan have no new coefficients, the current one included. */
    private int emptyBlocks;

    /**
     * The scan has the coefficients from {@code first} to {@code last}, in zigzag order.
     *
     * @param refining whether it adds one bit to what earlier scans sent
     */
    JpegCodes(ByteBuffer file, int position, int first, int last, boolean refining) {
        this.file = file;
        this.position = position;
        this.first = first;
        this.last = last;
        this.refining = refining;
    }

    /** For a scan that starts with the DC coefficient. */
    void skipBlock(int dcTable, int acTable) {
        bits(refining ? 1 : symbol(dcTable));
        if (last > 0) {
            skipAc(acTable, 0);
        }
    }

    /** Takes and returns a bit for each of the block's coefficients that is not zero. */
    long skipAc(int table, long nonZeroBefore) {
        long nonZero = nonZeroBefore;
        int index = Math.max(1, first);
        while (emptyBlocks == 0 && index <= last) {
            int symbol = symbol(table);
            int run = symbol >> 4;
            int size = symbol & 15;
            if (size == 0 && run != SIXTEEN_ZEROS) {
                emptyBlocks = first == 0 ? 1 : (1 << run) + bits(run);
            } else {
                bits(size);
                index = afterZeros(index, run, nonZero);
                require(index <= last);
                nonZero |= size > 0 ? 1L << index : 0;
                index++;
            }
        }
        if (emptyBlocks > 0) {
            emptyBlocks--;
            afterZeros(index, Integer.MAX_VALUE / 2, nonZero);
        }
        return nonZero;
    }

    /** When refining, a coefficient that is not zero does not count towards a run, and has one more bit. */
    private int afterZeros(int from, int run, long nonZero) {
        if (!refining) {
            return from + run;
        }
        int index = from;
        for (int zeros = 0; index <= last; index++) {
            if ((nonZero >>> index & 1) != 0) {
                bits(1);
            } else if (zeros++ == run) {
                break;
            }
        }
        return index;
    }

    /** Passes over the restart marker with this code. */
    void restart(int code) {
        finish();
        require(file.getChar(position) == (0xFF00 | code));
        position += 2;
    }

    /** Checks that the last byte is filled up with ones, and returns the offset after it. */
    int finish() {
        int padding = bitsLeft;
        require(emptyBlocks == 0 && bits(padding) == (1 << padding) - 1);
        return position;
    }

    /** The codes of each length are consecutive numbers, and start at twice the end of the shorter ones. */
    private int symbol(int table) {
        require(table > 0);
        int rank = 0;
        int shorter = 0;
        for (int length = 0; length < MAX_CODE_BITS; length++) {
            rank = rank << 1 | bits(1);
            int count = file.get(table + length) & 255;
            if (rank < count) {
                return file.get(table + MAX_CODE_BITS + shorter + rank) & 255;
            }
            rank -= count;
            shorter += count;
        }
        throw damaged();
    }

    private int bits(int count) {
        int value = 0;
        for (int i = 0; i < count; i++) {
            if (bitsLeft == 0) {
                current = file.get(position++);
                // In the data 0xFF is followed by 0. Anything else is a marker, at which they end.
                require(current != -1 || file.get(position++) == 0);
                bitsLeft = 8;
            }
            value = value << 1 | (current >> --bitsLeft & 1);
        }
        return value;
    }

    static void require(boolean condition) {
        if (!condition) {
            throw damaged();
        }
    }

    static BadImageException damaged() {
        return new BadImageException("the JPEG image is cut short");
    }
}
