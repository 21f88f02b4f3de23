package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.internal.image.PackedBytes;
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
        contested = new int[grid.width()];
        bestClasses = new byte[grid.area()];
    }

    /** The grid that this instance draws. */
    public Size grid() {
        return grid;
    }

    /** Overwrites the start of {@code mask}, row by row. */
    public void draw(ScoreGrid scores, byte[] mask) {
        for (int y = 0; y < grid.height(); y++) {
            scores.best(y * grid.width(), grid.width(), bestClasses);
        }
        for (int y = 0; y < grid.height(); y++) {
            drawBelow(scores, y, 0, grid.width(), mask);
        }
    }

    /**
     * Brings the mask that was last drawn up to date. In each row of the grid, only the cells from the column {@code
     * starts[y]} up to {@code ends[y]} have changed since.
     */
    void redraw(ScoreGrid scores, int[] starts, int[] ends, byte[] mask) {
        for (int y = 0; y < grid.height(); y++) {
            scores.best(y * grid.width() + starts[y], Math.max(0, ends[y] - starts[y]), bestClasses);
        }
        for (int y = 0; y < grid.height(); y++) {
            int next = Math.min(y + 1, grid.height() - 1);
            int start = Math.min(starts[y], starts[next]);
            int end = Math.max(ends[y], ends[next]);
            if (start < end) {
                drawBelow(scores, y, Math.max(0, start - 1), end, mask);
            }
        }
    }

    /**
     * Draws the pixels between a row of cells and the next, from the column {@code start} to the column {@code end}.
     */
    private void drawBelow(ScoreGrid scores, int y, int start, int end, byte[] mask) {
        if (rows.first(y) == rows.first(y + 1)) {
            return;
        }
        int width = grid.width();
        int upper = y * width;
        int lower = y + 1 < grid.height() ? upper + width : upper;
        int count = listContested(upper, lower, start, end);
        int line = rows.first(y) * size.width();
        for (int i = 0, from = start; i <= count; i++) {
            int to = i < count ? contested[i] : end;
            if (from < to) {
                Arrays.fill(mask, line + columns.first(from), line + columns.first(to), bestClasses[upper + from]);
            }
            from = to + 1;
        }
        int left = columns.first(start);
        for (int row = rows.first(y) + 1; row < rows.first(y + 1); row++) {
            System.arraycopy(mask, line + left, mask, row * size.width() + left, columns.first(end) - left);
        }
        for (int i = 0; i < count; i++) {
            int x = contested[i];
            int next = Math.min(x + 1, width - 1);
            if (scores.classesToTry() > 0 || !fillIfTwoClasses(scores, x, next, y, lower - upper, mask)) {
                fillContested(x, y, findCandidates(scores, upper + x, upper + next, lower + x, lower + next), mask);
            }
        }
    }

    /**
     * Lists in {@code contested} the columns at which the four surrounding cells disagree, and returns their number.
     */
    private int listContested(int upper, int lower, int start, int end) {
        int count = 0;
        int last = grid.width() - 1;
        int inner = Math.min(end, last);
        for (int left = start; left < inner; left += Long.BYTES) {
            long own = PackedBytes.get(bestClasses, upper + left);
            long differences = (own ^ PackedBytes.get(bestClasses, upper + left + 1))
                    | (own ^ PackedBytes.get(bestClasses, lower + left))
                    | (own ^ PackedBytes.get(bestClasses, lower + left + 1));
            for (long rest = PackedBytes.nonZero(differences, inner - left); rest != 0; rest &= rest - 1) {
                contested[count++] = left + PackedBytes.first(rest);
            }
        }
        if (end > last && bestClasses[upper + last] != bestClasses[lower + last]) {
            contested[count++] = last;
        }
        return count;
    }

    /**
     * The usual case of {@link #fillContested}: if the four cells have two best classes between them, only the lead of
     * one over the other is interpolated. Returns false, and draws nothing, if they have more.
     *
     * @param below what to add to a cell's index for the cell under it
     */
    private boolean fillIfTwoClasses(ScoreGrid scores, int x, int next, int y, int below, byte[] mask) {
        int topLeft = y * grid.width() + x;
        int topRight = topLeft + next - x;
        int own = bestClasses[topLeft] & 255;
        // Each of these is zero for a cell of the same class, and otherwise the same for cells of one other class.
        int beside = own ^ (bestClasses[topRight] & 255);
        int under = own ^ (bestClasses[topLeft + below] & 255);
        int across = own ^ (bestClasses[topRight + below] & 255);
        int change = beside | under | across;
        if (beside * (beside ^ change) + under * (under ^ change) + across * (across ^ change) != 0) {
            return false;
        }
        int other = own ^ change;
        float upperLeft = scores.lead(topLeft, own, other);
        float upperRight = scores.lead(topRight, own, other);
        float lowerLeft = scores.lead(topLeft + below, own, other);
        float lowerRight = scores.lead(topRight + below, own, other);
        for (int row = rows.first(y), endRow = rows.first(y + 1); row < endRow; row++) {
            float left = upperLeft + rows.weight(row) * (lowerLeft - upperLeft);
            float right = upperRight + rows.weight(row) * (lowerRight - upperRight);
            for (int column = columns.first(x), end = columns.first(x + 1); column < end; column++) {
                int behind = Float.floatToRawIntBits(left + columns.weight(column) * (right - left)) >> 31;
                mask[row * size.width() + column] = (byte) (own ^ (change & behind));
            }
        }
        return true;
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
        for (int row = rows.first(y); row < rows.first(y + 1); row++) {
            float down = rows.weight(row);
            for (int column = columns.first(x); column < columns.first(x + 1); column++) {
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
