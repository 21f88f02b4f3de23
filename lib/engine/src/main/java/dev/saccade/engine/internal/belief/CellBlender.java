package dev.saccade.engine.internal.belief;

import java.util.function.IntToLongFunction;

/** Computes weighted means of {@linkplain PackedCell packed cells}. A workspace for one thread. */
public final class CellBlender {
    /** The weight that stands for 1. */
    public static final int UNIT = 256;

    /** By class: the weighted sum of its probabilities, which is under 2^24. All zero between calls. */
    private final int[] sums = new int[256];

    /**
     * The three greatest sums so far. Each has its class in the low byte and its top bit flipped, so that {@code min}
     * and {@code max} rank them without a branch.
     */
    private int first;

    private int second;
    private int third;

    /** Interpolates linearly between two cells. {@code weight} is that of {@code to}, out of {@link #UNIT}. */
    public long blend(long from, long to, int weight) {
        if (from == to) {
            return from;
        }
        // Fast path: usually both cells list the same classes in the same order, though one may list fewer.
        if (PackedCell.listsAgree(from, to)) {
            return PackedCell.withClassesOf(from | to, mix(from, to, 1, weight), mix(from, to, 2, weight));
        }
        add(from, UNIT - weight);
        add(to, weight);
        startRanking();
        rank(from);
        rank(to);
        return normalise();
    }

    /**
     * A quicker {@link #blend}, for a cell that is only to be polished and drawn. It keeps two classes, from the best two
     * of each cell, and their probabilities may add up to less than {@link PackedCell#CERTAIN}.
     */
    public static long blendBestTwo(long from, long to, int weight) {
        int a = mixedEntry(from, 0, to, weight);
        int b = mixedEntry(from, 1, to, weight);
        int c = mixedEntry(to, 0, from, UNIT - weight);
        int d = mixedEntry(to, 1, from, UNIT - weight);
        // An entry has its probability in its high bits. A class that both cells list has the same entry twice.
        int best = Math.max(Math.max(a, b), Math.max(c, d));
        int second = Math.max(Math.max(unless(best, a), unless(best, b)), Math.max(unless(best, c), unless(best, d)));
        return best | (long) (second > 255 ? second : 0) << 16;
    }

    /** The blended entry of the class that a cell has at some rank; 0 if it has none there. */
    private static int mixedEntry(long cell, int rank, long other, int otherWeight) {
        int label = PackedCell.label(cell, rank);
        int own = PackedCell.probability(cell, rank);
        int mixed = (own * (UNIT - otherWeight) + PackedCell.probabilityOf(other, label) * otherWeight) >> 8;
        return (mixed << 8 | label) & (-own >> 31);
    }

    /** 0 if two entries are equal, and otherwise the second, without a branch. The first is no less than the second. */
    private static int unless(int best, int entry) {
        return entry & ((entry - best) >> 31);
    }

    private static int mix(long from, long to, int rank, int weight) {
        int start = PackedCell.probability(from, rank);
        return start + (((PackedCell.probability(to, rank) - start) * weight + UNIT / 2) >> 8);
    }

    /** The bilinear sample of a grid at a position in units of {@code 1 / UNIT} cell, which is clamped to the grid. */
    long sample(IntToLongFunction cells, int width, int height, int x, int y) {
        int inX = Math.max(0, Math.min((width - 1) * UNIT - 1, x));
        int inY = Math.max(0, Math.min((height - 1) * UNIT - 1, y));
        int right = inX & (UNIT - 1);
        int down = inY & (UNIT - 1);
        int at = (inY >> 8) * width + (inX >> 8);
        long a = cells.applyAsLong(at);
        long b = cells.applyAsLong(at + 1);
        long c = cells.applyAsLong(at + width);
        long d = cells.applyAsLong(at + width + 1);

        // If all four have the same best class, blending would move no boundary, so the nearest is used.
        if (PackedCell.label((a ^ b) | (a ^ c) | (a ^ d), 0) == 0) {
            return cells.applyAsLong(at + (right >> 7) + (down >> 7) * width);
        }
        add(a, (UNIT - right) * (UNIT - down));
        add(b, right * (UNIT - down));
        add(c, (UNIT - right) * down);
        add(d, right * down);
        startRanking();
        rank(a);
        rank(b);
        rank(c);
        rank(d);
        return normalise();
    }

    /** An unused entry adds nothing to class 0, which is cheaper than testing for it. */
    private void add(long cell, int weight) {
        for (int rank = 0; rank < PackedCell.RANKS; rank++) {
            sums[PackedCell.label(cell, rank)] += weight * PackedCell.probability(cell, rank);
        }
    }

    private void startRanking() {
        first = Integer.MIN_VALUE;
        second = Integer.MIN_VALUE;
        third = Integer.MIN_VALUE;
    }

    /**
     * Takes the sums of a cell's classes into the ranking, and clears them. A class that comes again has nothing left.
     */
    private void rank(long cell) {
        for (int rank = 0; rank < PackedCell.RANKS; rank++) {
            int label = PackedCell.label(cell, rank);
            int key = ((sums[label] << 8) | label) ^ Integer.MIN_VALUE;
            sums[label] = 0;
            third = Math.max(third, Math.min(second, key));
            second = Math.max(second, Math.min(first, key));
            first = Math.max(first, key);
        }
    }

    private long normalise() {
        return PackedCell.of(first & 255, sumOf(first), second & 255, sumOf(second), third & 255, sumOf(third));
    }

    private static float sumOf(int key) {
        return (float) ((key ^ Integer.MIN_VALUE) >>> 8);
    }
}
