package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;
import java.util.Arrays;

/**
 * Upsamples a grid of class scores to a label image: each pixel takes the class with the highest bilinearly
 * interpolated score. Scores are interpolated only where the four surrounding cells disagree. A workspace for one
 * thread.
 */
public final class LabelUpsampler {
    private static final int MAX_CANDIDATES = 256;

    private final Size grid;
    private final Size size;
    private final AxisInterpolation columns;
    private final AxisInterpolation rows;
    /** The first pixel at or after each cell, and one more entry for the end. */
    private final int[] firstColumn;

    private final int[] firstRow;
    private final int[] candidates = new int[MAX_CANDIDATES];
    /** Each candidate's score at the top left, top right, bottom left and bottom right. */
    private final float[] corners = new float[4 * MAX_CANDIDATES];

    private final int[] contested;
    /** Each cell's best class. */
    private final byte[] bestClasses;

    /** Prepares to draw this grid at this size. */
    public LabelUpsampler(Size grid, Size size) {
        this.grid = grid;
        this.size = size;
        columns = new AxisInterpolation(grid.width(), size.width());
        rows = new AxisInterpolation(grid.height(), size.height());
        firstColumn = firsts(columns, grid.width(), size.width());
        firstRow = firsts(rows, grid.height(), size.height());
        contested = new int[grid.width()];
        bestClasses = new byte[grid.area()];
    }

    private static int[] firsts(AxisInterpolation axis, int cells, int pixels) {
        int[] firsts = new int[cells + 1];
        for (int cell = 0, pixel = 0; cell <= cells; cell++) {
            while (pixel < pixels && axis.before(pixel) < cell) {
                pixel++;
            }
            firsts[cell] = pixel;
        }
        return firsts;
    }

    /** The grid that this instance draws. */
    public Size grid() {
        return grid;
    }

    /** Overwrites the start of {@code mask}, row by row. */
    public void draw(ScoreGrid scores, byte[] mask) {
        int width = grid.width();
        for (int at = 0; at < bestClasses.length; at++) {
            bestClasses[at] = (byte) scores.best(at);
        }
        for (int y = 0; y < grid.height(); y++) {
            if (firstRow[y] == firstRow[y + 1]) {
                continue;
            }
            int upper = y * width;
            int lower = y + 1 < grid.height() ? upper + width : upper;
            int line = firstRow[y] * size.width();
            int count = fillAgreed(upper, lower, mask, line);
            for (int row = firstRow[y] + 1; row < firstRow[y + 1]; row++) {
                System.arraycopy(mask, line, mask, row * size.width(), size.width());
            }
            for (int i = 0; i < count; i++) {
                int x = contested[i];
                int next = Math.min(x + 1, width - 1);
                fillContested(x, y, findCandidates(scores, upper + x, upper + next, lower + x, lower + next), mask);
            }
        }
    }

    /**
     * Fills one line of pixels wherever the surrounding cells agree, lists the other columns in {@code contested}, and
     * returns their number.
     */
    private int fillAgreed(int upper, int lower, byte[] mask, int line) {
        int count = 0;
        int last = grid.width() - 1;
        for (int start = 0; start <= last; ) {
            byte best = bestClasses[upper + start];
            int x = start;
            boolean agreed = bestClasses[lower + x] == best;
            while (agreed && x < last) {
                agreed = ((bestClasses[upper + x + 1] ^ best) | (bestClasses[lower + x + 1] ^ best)) == 0;
                if (agreed) {
                    x++;
                }
            }
            if (agreed) {
                Arrays.fill(mask, line + firstColumn[start], line + firstColumn[x + 1], best);
            } else {
                Arrays.fill(mask, line + firstColumn[start], line + firstColumn[x], best);
                contested[count++] = x;
            }
            start = x + 1;
        }
        return count;
    }

    /** Lists the classes that could win somewhere between four cells, and returns their number. */
    private int findCandidates(ScoreGrid scores, int a, int b, int c, int d) {
        int count = 0;
        float floor = -Float.MAX_VALUE;
        for (int i = -4; i < scores.classesToTry(); i++) {
            int id = i >= 0 ? i : bestClasses[i == -4 ? a : i == -3 ? b : i == -2 ? c : d] & 255;
            if (isCandidate(id, count)) {
                continue;
            }
            int at = 4 * count;
            corners[at] = scores.score(a, id);
            corners[at + 1] = scores.score(b, id);
            corners[at + 2] = scores.score(c, id);
            corners[at + 3] = scores.score(d, id);
            if (i < 0
                    || corners[at] > floor
                    || corners[at + 1] > floor
                    || corners[at + 2] > floor
                    || corners[at + 3] > floor) {
                candidates[count++] = id;
                floor = Math.max(
                        floor,
                        Math.min(Math.min(corners[at], corners[at + 1]), Math.min(corners[at + 2], corners[at + 3])));
            }
        }
        return count;
    }

    private boolean isCandidate(int label, int count) {
        for (int i = 0; i < count; i++) {
            if (candidates[i] == label) {
                return true;
            }
        }
        return false;
    }

    private void fillContested(int x, int y, int count, byte[] mask) {
        for (int row = firstRow[y]; row < firstRow[y + 1]; row++) {
            float down = rows.weight(row);
            for (int column = firstColumn[x]; column < firstColumn[x + 1]; column++) {
                float right = columns.weight(column);
                float bestScore = -Float.MAX_VALUE;
                int winner = 0;
                for (int i = 0, at = 0; i < count; i++, at += 4) {
                    float above = corners[at] + right * (corners[at + 1] - corners[at]);
                    float below = corners[at + 2] + right * (corners[at + 3] - corners[at + 2]);
                    float score = above + down * (below - above);
                    if (score > bestScore) {
                        bestScore = score;
                        winner = i;
                    }
                }
                mask[row * size.width() + column] = (byte) candidates[winner];
            }
        }
    }
}
