package dev.saccade.engine.internal.network;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.model.Scores;

/**
 * Resamples a network's scores onto the belief's grid, as {@linkplain PackedCell packed cells}. Scores are first ranked
 * at their own resolution, and interpolated only where that leaves doubt, so a low-resolution output is cheap to read.
 * A workspace for one thread.
 */
public final class ScoreReader {
    /** Between four output pixels of one class with at least this probability, out of 255, the nearest is copied. */
    private static final int CONFIDENT = 224;

    private final Softmax softmax;
    private final ScoreQuad quad;
    /** Each output pixel's three best classes, as {@link Kernels#topThree} gives them. */
    private int[] keys = new int[0];
    /** Each output pixel's packed cell. */
    private long[] ranked = new long[0];

    /** Prepares for a model whose logits are to be divided by this temperature. */
    public ScoreReader(float temperature) {
        softmax = new Softmax(temperature);
        quad = new ScoreQuad(softmax);
    }

    /** Overwrites {@code cells} with the class probabilities on a grid that spans the scores. */
    public void read(Scores scores, Size grid, boolean mirrored, long[] cells) {
        Size size = scores.size();
        if (size.equals(grid)) {
            rankAll(scores, cells);
        } else {
            // Ranking an output that is finer than the grid would cost more than it saves.
            boolean isRanked = size.area() <= grid.area();
            if (isRanked) {
                ranked = ranked.length < size.area() ? new long[size.area()] : ranked;
                rankAll(scores, ranked);
            }
            Target target = new Target(
                    cells,
                    grid.width(),
                    new AxisInterpolation(size.width(), grid.width()),
                    new AxisInterpolation(size.height(), grid.height()));
            for (int row = 0; row < size.height(); row++) {
                resampleBelow(scores, isRanked, row, target);
            }
        }
        for (int y = 0; mirrored && y < grid.height(); y++) {
            reverse(cells, y * grid.width(), (y + 1) * grid.width() - 1);
        }
    }

    /** The grid that is being written, and how its columns and rows lie on the output's. */
    private record Target(long[] cells, int width, AxisInterpolation columns, AxisInterpolation rows) {}

    private void rankAll(Scores scores, long[] cells) {
        int area = scores.size().area();
        if (scores.kind() == Scores.Kind.IDS) {
            for (int at = 0; at < area; at++) {
                cells[at] = PackedCell.entry((int) scores.values()[at], PackedCell.CERTAIN, 0);
            }
            return;
        }
        keys = keys.length < PackedCell.RANKS * area ? new int[PackedCell.RANKS * area] : keys;
        for (int first = 0; first < area; first += Kernels.SCORE_BATCH) {
            rank(scores, first, Math.min(Kernels.SCORE_BATCH, area - first), cells);
        }
    }

    private void rank(Scores scores, int first, int count, long[] cells) {
        int area = scores.size().area();
        boolean probabilities = scores.kind() == Scores.Kind.PROBABILITIES;
        Kernels.CHOSEN.topThree(scores.values(), area, scores.classes(), first, count, keys);
        for (int at = first; at < first + count; at++) {
            cells[at] = softmax.cell(keys[at], keys[area + at], keys[2 * area + at], probabilities);
        }
    }

    /** Writes the cells that lie between one row of the output and the next. */
    private void resampleBelow(Scores scores, boolean isRanked, int row, Target target) {
        if (target.rows.first(row) == target.rows.first(row + 1)) {
            return;
        }
        int width = scores.size().width();
        int upper = row * width;
        int lower = Math.min(row + 1, scores.size().height() - 1) * width;
        for (int column = 0; column < width; column++) {
            if (target.columns.first(column) == target.columns.first(column + 1)) {
                continue;
            }
            int next = Math.min(column + 1, width - 1);
            if (isRanked && areConfident(upper + column, upper + next, lower + column, lower + next)) {
                copyNearest(width, column, row, target);
                continue;
            }
            quad.moveTo(upper, lower, column, next);
            if (scores.kind() == Scores.Kind.IDS) {
                quad.loadIds(scores);
            } else if (isRanked) {
                quad.loadBest(scores, keys);
            } else {
                quad.loadAll(scores);
            }
            interpolate(column, row, target);
        }
    }

    /** Whether four output pixels are confident of the same class. */
    private boolean areConfident(int one, int two, int three, int four) {
        long a = ranked[one];
        long b = ranked[two];
        long c = ranked[three];
        long d = ranked[four];
        return PackedCell.label((a ^ b) | (a ^ c) | (a ^ d), 0) == 0
                && PackedCell.probability(a & b & c & d, 0) >= CONFIDENT;
    }

    private void copyNearest(int width, int column, int row, Target target) {
        for (int y = target.rows.first(row); y < target.rows.first(row + 1); y++) {
            int line = target.rows.nearest(y) * width;
            for (int x = target.columns.first(column); x < target.columns.first(column + 1); x++) {
                target.cells[y * target.width + x] = ranked[line + target.columns.nearest(x)];
            }
        }
    }

    private void interpolate(int column, int row, Target target) {
        for (int y = target.rows.first(row); y < target.rows.first(row + 1); y++) {
            for (int x = target.columns.first(column); x < target.columns.first(column + 1); x++) {
                target.cells[y * target.width + x] = quad.cellAt(target.columns.weight(x), target.rows.weight(y));
            }
        }
    }

    private static void reverse(long[] cells, int first, int last) {
        for (int left = first, right = last; left < right; left++, right--) {
            long cell = cells[left];
            cells[left] = cells[right];
            cells[right] = cell;
        }
    }
}
