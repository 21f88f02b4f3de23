package dev.saccade.engine.internal.belief;

/** Computes weighted means of {@linkplain PackedCell packed cells}. A workspace for one thread. */
public final class CellBlender {
    /** The weight that stands for 1. */
    static final int UNIT = 256;

    private final int[] sums = new int[256];
    private final int[] labels = new int[4 * PackedCell.RANKS];
    private int count;

    /** Interpolates linearly between two cells. {@code weight} is that of {@code to}, out of {@link #UNIT}. */
    long blend(long from, long to, int weight) {
        if (from == to) {
            return from;
        }
        long withSecondClass = PackedCell.probability(from, 1) > 0 ? from : to;
        // Fast path: usually both cells have the same best class and at most one other class between them.
        if (PackedCell.label(from ^ to, 0) == 0
                && PackedCell.probability(from | to, 2) == 0
                && (PackedCell.probability(to, 1) == 0 || PackedCell.label(withSecondClass ^ to, 1) == 0)) {
            return PackedCell.pair(
                    PackedCell.label(from, 0),
                    PackedCell.label(withSecondClass, 1),
                    (PackedCell.probability(from, 1) * (UNIT - weight)
                                    + PackedCell.probability(to, 1) * weight
                                    + UNIT / 2)
                            >> 8);
        }
        add(from, UNIT - weight);
        add(to, weight);
        return normalise();
    }

    /** The bilinear sample of a grid at a position in units of {@code 1 / UNIT} cell, which is clamped to the grid. */
    long sample(long[] cells, int width, int height, int x, int y) {
        int inX = Math.max(0, Math.min((width - 1) * UNIT - 1, x));
        int inY = Math.max(0, Math.min((height - 1) * UNIT - 1, y));
        int right = inX & (UNIT - 1);
        int down = inY & (UNIT - 1);
        int at = (inY >> 8) * width + (inX >> 8);
        long a = cells[at];
        long b = cells[at + 1];
        long c = cells[at + width];
        long d = cells[at + width + 1];

        // If all four have the same best class, blending would move no boundary, so the nearest is used.
        if (PackedCell.label((a ^ b) | (a ^ c) | (a ^ d), 0) == 0) {
            return cells[at + (right >> 7) + (down >> 7) * width];
        }
        add(a, (UNIT - right) * (UNIT - down));
        add(b, right * (UNIT - down));
        add(c, (UNIT - right) * down);
        add(d, right * down);
        return normalise();
    }

    private void add(long cell, int weight) {
        for (long rest = weight == 0 ? 0 : cell; rest != 0; rest >>>= 16) {
            int label = PackedCell.label(rest, 0);
            if (sums[label] == 0) {
                labels[count++] = label;
            }
            sums[label] += weight * PackedCell.probability(rest, 0);
        }
    }

    private long normalise() {
        long first = 0;
        long second = 0;
        long third = 0;
        for (int i = 0; i < count; i++) {
            long ranked = ((long) sums[labels[i]] << 8) | labels[i];
            sums[labels[i]] = 0;
            third = Math.max(third, Math.min(second, ranked));
            second = Math.max(second, Math.min(first, ranked));
            first = Math.max(first, ranked);
        }
        count = 0;
        return PackedCell.of(
                (int) first & 255,
                (float) (first >> 8),
                (int) second & 255,
                (float) (second >> 8),
                (int) third & 255,
                (float) (third >> 8));
    }
}
