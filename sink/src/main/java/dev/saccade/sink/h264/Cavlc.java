package dev.saccade.sink.h264;

/** Writes a block's levels, its quantised coefficients, with context-adaptive variable-length codes (section 9.2). */
final class Cavlc {
    /** The context of a block of chroma DC levels. */
    static final int CHROMA_DC = -1;

    private static final int MAX_TRAILING_ONES = 3;
    private static final int MAX_SUFFIX_BITS = 6;
    private static final int ESCAPE_PREFIX = 15;
    private static final int ESCAPE_SUFFIX_BITS = 12;

    private Cavlc() {}

    /**
     * Writes the {@code size} levels from {@code levels[start]} on, which are in scan order.
     *
     * @param nonZero has a bit set for each level that is not zero; the others are not read
     * @param context the standard's nC: how many levels the neighbouring blocks have
     */
    static void write(NalWriter out, int[] levels, int start, int size, int nonZero, int context) {
        int count = Integer.bitCount(nonZero);
        int trailingOnes = 0;
        int signs = 0;
        int rest = nonZero;
        while (rest != 0 && trailingOnes < MAX_TRAILING_ONES && Math.abs(levels[start + highest(rest)]) == 1) {
            signs = (signs << 1) | (levels[start + highest(rest)] >>> 31);
            rest ^= 1 << highest(rest);
            trailingOnes++;
        }
        writeToken(out, count, trailingOnes, context);
        if (count == 0) {
            return;
        }
        out.bits(signs, trailingOnes);
        boolean overOne = trailingOnes < MAX_TRAILING_ONES;
        for (int suffixBits = count > 10 && overOne ? 1 : 0; rest != 0; rest ^= 1 << highest(rest)) {
            int level = levels[start + highest(rest)];
            // The first level after fewer than three trailing ones cannot be 1, so its codes start lower.
            writeLevel(out, 2 * Math.abs(level) - (level > 0 ? 2 : 1) - (overOne ? 2 : 0), suffixBits);
            overOne = false;
            suffixBits = Math.max(1, suffixBits);
            if (Math.abs(level) > (3 << (suffixBits - 1)) && suffixBits < MAX_SUFFIX_BITS) {
                suffixBits++;
            }
        }
        if (count < size) {
            writeZeros(
                    out, nonZero, context == CHROMA_DC ? CavlcTables.CHROMA_DC_TOTAL_ZEROS : CavlcTables.TOTAL_ZEROS);
        }
    }

    private static int highest(int bits) {
        return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(bits);
    }

    private static void writeToken(NalWriter out, int count, int trailingOnes, int context) {
        if (context >= 8) {
            out.bits(count == 0 ? 3 : 4 * (count - 1) + trailingOnes, 6);
        } else if (context >= 2) {
            writeWord(out, (context >= 4 ? CavlcTables.TOKENS_FROM_4 : CavlcTables.TOKENS_FROM_2)[count][trailingOnes]);
        } else {
            writeWord(
                    out,
                    (context >= 0 ? CavlcTables.TOKENS_FROM_0 : CavlcTables.CHROMA_DC_TOKENS)[count][trailingOnes]);
        }
    }

    /** A prefix of so many zeros and a one, then a suffix (section 9.2.2.1). */
    private static void writeLevel(NalWriter out, int code, int suffixBits) {
        int firstEscaped = ESCAPE_PREFIX << Math.max(1, suffixBits);
        if (code >= firstEscaped) {
            out.bits(1, ESCAPE_PREFIX + 1);
            out.bits(code - firstEscaped, ESCAPE_SUFFIX_BITS);
        } else if (suffixBits == 0 && code >= ESCAPE_PREFIX - 1) {
            out.bits(1, ESCAPE_PREFIX);
            out.bits(code - (ESCAPE_PREFIX - 1), 4);
        } else {
            int one = 1 << suffixBits;
            out.bits(one | (code & (one - 1)), (code >> suffixBits) + 1 + suffixBits);
        }
    }

    /** How many zeros come before the last level, and then how many before each level, from the last. */
    private static void writeZeros(NalWriter out, int nonZero, int[][] totalZeros) {
        int count = Integer.bitCount(nonZero);
        int position = highest(nonZero);
        int zerosLeft = position + 1 - count;
        writeWord(out, totalZeros[count - 1][zerosLeft]);
        for (int rest = nonZero ^ (1 << position); rest != 0 && zerosLeft > 0; rest ^= 1 << position) {
            int run = position - highest(rest) - 1;
            writeWord(out, CavlcTables.RUNS[Math.min(zerosLeft, CavlcTables.RUNS.length) - 1][run]);
            zerosLeft -= run;
            position = highest(rest);
        }
    }

    private static void writeWord(NalWriter out, int word) {
        out.bits(word >>> 8, word & 255);
    }
}
