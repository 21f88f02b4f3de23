package dev.saccade.engine.belief;

/**
 * A cell's three likeliest classes, packed in a long so that nothing grows with the class count.
 *
 * <pre>
 * bits  47-40   39-32   31-24   23-16   15-8    7-0
 *       share   class   share   class   share   class
 *       third           second          first
 * </pre>
 *
 * Shares are probabilities out of 255. An entry with no share is all zeros.
 */
public final class Cells {
    /** Entries in a cell. */
    public static final int RANKS = 3;
    /** The share of a certain class. */
    public static final int WHOLE = 255;

    /** Smaller shares are dropped, so that most cells have one entry. */
    private static final int LEAST = 4;

    private Cells() {}

    /** The class at a rank, counted from 0. */
    public static int label(long cell, int rank) {
        return (int) (cell >>> (16 * rank)) & 255;
    }

    /** The share at a rank. */
    public static int share(long cell, int rank) {
        return (int) (cell >>> (16 * rank + 8)) & 255;
    }

    /** One entry, in place for its rank; a cell is its entries joined by {@code |}. */
    public static long entry(int label, int share, int rank) {
        return share == 0 ? 0 : (long) ((share << 8) | label) << (16 * rank);
    }

    /** The share of a class, which is 0 if the cell does not list it. */
    static int shareOf(long cell, int label) {
        return label(cell, 0) == label
                ? share(cell, 0)
                : label(cell, 1) == label ? share(cell, 1) : label(cell, 2) == label ? share(cell, 2) : 0;
    }

    /** A cell of two classes, of which the second has a share under half. */
    static long pair(int first, int second, int secondShare) {
        int kept = secondShare < LEAST ? 0 : secondShare;
        return entry(first, WHOLE - kept, 0) | entry(second, kept, 1);
    }

    /** A cell from three falling weights, normalised. */
    public static long of(int first, float firstWeight, int second, float secondWeight, int third, float thirdWeight) {
        float scale = WHOLE / (firstWeight + secondWeight + thirdWeight);
        int secondShare = (int) (secondWeight * scale + 0.5f);
        int thirdShare = (int) (thirdWeight * scale + 0.5f);
        secondShare = secondShare < LEAST ? 0 : secondShare;
        thirdShare = thirdShare < LEAST ? 0 : thirdShare;
        return entry(first, WHOLE - secondShare - thirdShare, 0)
                | entry(second, secondShare, 1)
                | entry(third, thirdShare, 2);
    }
}
