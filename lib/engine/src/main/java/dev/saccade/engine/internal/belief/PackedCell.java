package dev.saccade.engine.internal.belief;

/**
 * Packs a grid cell's three likeliest classes into a long, so that no cost grows with the number of classes.
 *
 * <pre>
 * bits  47-40   39-32   31-24   23-16   15-8    7-0
 *       prob.   class   prob.   class   prob.   class
 *       third           second          first
 * </pre>
 *
 * Probabilities are out of 255, and add up to 255. An unused entry is all zeros.
 */
public final class PackedCell {
    /** Entries in a cell. */
    public static final int RANKS = 3;
    /** The stored value of probability 1. */
    public static final int CERTAIN = 255;

    /** Smaller probabilities are dropped, so that most cells have one entry. */
    private static final int MIN_PROBABILITY = 4;

    /** The lowest bit of each entry. */
    private static final long EACH_ENTRY = 0x0001_0001_0001L;

    private PackedCell() {}

    /** The class at a rank, counted from 0. */
    public static int label(long cell, int rank) {
        return (int) (cell >>> (16 * rank)) & 255;
    }

    /** The greatest class id at any rank. */
    public static int maxLabel(long cell) {
        return Math.max(label(cell, 0), Math.max(label(cell, 1), label(cell, 2)));
    }

    /** The probability at a rank. */
    public static int probability(long cell, int rank) {
        return (int) (cell >>> (16 * rank + 8)) & 255;
    }

    /** One entry, shifted to its rank's bits. A cell is its entries joined by {@code |}. */
    public static long entry(int label, int probability, int rank) {
        return (long) (((probability << 8) | label) & (-probability >> 31)) << (16 * rank);
    }

    /** The probability of a class, which is 0 if the cell does not list it. */
    public static int probabilityOf(long cell, int label) {
        // Along class boundaries no branch on a cell's contents is predictable, so all entries are compared at once.
        long differences = (cell ^ (label * EACH_ENTRY)) & (255 * EACH_ENTRY);
        long matches = ~((differences + 255 * EACH_ENTRY) >>> 8) & EACH_ENTRY;
        long probabilities = (cell >>> 8) & (255 * matches);
        return (int) (probabilities | (probabilities >>> 16) | (probabilities >>> 32)) & 255;
    }

    /** Zero if a probability is too small to keep, without a branch. */
    private static int dropIfSmall(int probability) {
        return probability & ((MIN_PROBABILITY - 1 - probability) >> 31);
    }

    /** Whether two cells have the same best class, and the same class at each other rank that both use. */
    static boolean listsAgree(long one, long other) {
        long compared = (usedEntries(one) & usedEntries(other)) | 1;
        return ((one ^ other) & (255 * compared)) == 0;
    }

    /** The lowest bit of each entry whose probability is not zero. */
    private static long usedEntries(long cell) {
        return ((((cell >>> 8) & (255 * EACH_ENTRY)) + 255 * EACH_ENTRY) >>> 8) & EACH_ENTRY;
    }

    /**
     * A cell's classes with new probabilities for the second and third, which keep their ranks. The first has the rest.
     */
    static long withClassesOf(long cell, int secondProbability, int thirdProbability) {
        int second = dropIfSmall(secondProbability);
        int third = dropIfSmall(thirdProbability);
        return entry(label(cell, 0), CERTAIN - second - third, 0)
                | entry(label(cell, 1), second, 1)
                | entry(label(cell, 2), third, 2);
    }

    /** A cell from three classes with weights in descending order, which are normalised. */
    public static long of(int first, float firstWeight, int second, float secondWeight, int third, float thirdWeight) {
        float scale = CERTAIN / (firstWeight + secondWeight + thirdWeight);
        int secondProbability = dropIfSmall((int) (secondWeight * scale + 0.5f));
        int thirdProbability = dropIfSmall((int) (thirdWeight * scale + 0.5f));
        return entry(first, CERTAIN - secondProbability - thirdProbability, 0)
                | entry(second, secondProbability, 1)
                | entry(third, thirdProbability, 2);
    }
}
