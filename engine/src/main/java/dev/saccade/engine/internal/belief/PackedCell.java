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

    private PackedCell() {}

    /** The class at a rank, counted from 0. */
    public static int label(long cell, int rank) {
        return (int) (cell >>> (16 * rank)) & 255;
    }

    /** The probability at a rank. */
    public static int probability(long cell, int rank) {
        return (int) (cell >>> (16 * rank + 8)) & 255;
    }

    /** One entry, shifted to its rank's bits. A cell is its entries joined by {@code |}. */
    public static long entry(int label, int probability, int rank) {
        return probability == 0 ? 0 : (long) ((probability << 8) | label) << (16 * rank);
    }

    /** The probability of a class, which is 0 if the cell does not list it. */
    public static int probabilityOf(long cell, int label) {
        return label(cell, 0) == label
                ? probability(cell, 0)
                : label(cell, 1) == label ? probability(cell, 1) : label(cell, 2) == label ? probability(cell, 2) : 0;
    }

    /** A cell of two classes, of which the second has a probability under one half. */
    static long pair(int first, int second, int secondProbability) {
        int kept = secondProbability < MIN_PROBABILITY ? 0 : secondProbability;
        return entry(first, CERTAIN - kept, 0) | entry(second, kept, 1);
    }

    /** A cell from three classes with weights in descending order, which are normalised. */
    public static long of(int first, float firstWeight, int second, float secondWeight, int third, float thirdWeight) {
        float scale = CERTAIN / (firstWeight + secondWeight + thirdWeight);
        int secondProbability = (int) (secondWeight * scale + 0.5f);
        int thirdProbability = (int) (thirdWeight * scale + 0.5f);
        secondProbability = secondProbability < MIN_PROBABILITY ? 0 : secondProbability;
        thirdProbability = thirdProbability < MIN_PROBABILITY ? 0 : thirdProbability;
        return entry(first, CERTAIN - secondProbability - thirdProbability, 0)
                | entry(second, secondProbability, 1)
                | entry(third, thirdProbability, 2);
    }
}
