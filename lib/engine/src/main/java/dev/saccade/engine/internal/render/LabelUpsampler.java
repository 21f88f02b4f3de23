package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.image.PackedBytes;
import java.util.Arrays;

/**
 * Upsamples a grid of class scores to a label image: each pixel takes the class with the highest bilinearly
 * interpolated score. Scores are interpolated only where the four surrounding cells disagree, and the image is kept as
 * runs, so the work grows with the class boundaries and not with the image's area. A workspace for one thread.
 *
 * <p>The image is drawn in bands. A band is the rows of pixels between one row of cells and the next.
 */
public final class LabelUpsampler {
    private static final int MAX_CANDIDATES = 256;
    /** Stands before a row's first run, and has no label. */
    private static final int NO_RUN = -1;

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

    private final LabelRuns labels;
    /** The runs of the band that is being drawn. Each row has room for as many runs as pixels, after an empty run. */
    private final int[] bandRuns;
    /** For each row of the band, the index of its last run so far. */
    private final int[] lastRuns;

    private int bandTop;
    private int bandHeight;

    /** Prepares to draw this grid at this size. */
    public LabelUpsampler(Size grid, Size size) {
        this.grid = grid;
        this.size = size;
        columns = new AxisInterpolation(grid.width(), size.width());
        rows = new AxisInterpolation(grid.height(), size.height());
        contested = new int[grid.width()];
        bestClasses = new byte[grid.area()];
        labels = new LabelRuns(size);
        int maxBandHeight = 0;
        for (int y = 0; y < grid.height(); y++) {
            maxBandHeight = Math.max(maxBandHeight, rows.first(y + 1) - rows.first(y));
        }
        bandRuns = new int[maxBandHeight * (size.width() + 1)];
        lastRuns = new int[maxBandHeight];
    }

    /** The grid that this instance draws. */
    public Size grid() {
        return grid;
    }

    /** Draws the whole image. It is for reading only, because the next call updates it. */
    public LabelRuns draw(ScoreGrid scores) {
        boolean[] all = new boolean[grid.height()];
        Arrays.fill(all, true);
        return redraw(scores, all);
    }

    /** The same, if only some rows of the grid have changed since the last call. */
    LabelRuns redraw(ScoreGrid scores, boolean[] changedRows) {
        for (int y = 0; y < grid.height(); y++) {
            if (changedRows[y]) {
                scores.best(y * grid.width(), grid.width(), bestClasses);
            }
        }
        for (int y = 0; y < grid.height(); y++) {
            int next = Math.min(y + 1, grid.height() - 1);
            if ((changedRows[y] || changedRows[next]) && rows.first(y) < rows.first(y + 1)) {
                drawBand(scores, y, next);
            }
        }
        return labels;
    }

    private void drawBand(ScoreGrid scores, int y, int nextY) {
        bandTop = rows.first(y);
        bandHeight = rows.first(y + 1) - bandTop;
        for (int row = 0; row < bandHeight; row++) {
            lastRuns[row] = emptyRunOf(row);
            bandRuns[lastRuns[row]] = NO_RUN;
        }
        int upper = y * grid.width();
        int lower = nextY * grid.width();
        int count = listContested(upper, lower);
        int drawn = 0;
        for (int i = 0; i < count; i++) {
            int x = contested[i];
            int next = Math.min(x + 1, grid.width() - 1);
            drawUncontested(upper, drawn, x);
            if (columns.first(x) < columns.first(x + 1)
                    && (scores.classesToTry() > 0
                            || !drawIfTwoClasses(scores, x, upper + x, next - x, lower - upper))) {
                drawCandidates(x, findCandidates(scores, upper + x, upper + next, lower + x, lower + next));
            }
            drawn = x + 1;
        }
        drawUncontested(upper, drawn, grid.width());
        for (int row = 0; row < bandHeight; row++) {
            labels.setRow(bandTop + row, bandRuns, emptyRunOf(row) + 1, lastRuns[row] - emptyRunOf(row));
        }
    }

    private int emptyRunOf(int row) {
        return row * (size.width() + 1);
    }

    /** Draws a label in a row of the band, from where the row ends so far up to a column beyond that. */
    private void extend(int row, int end, int label) {
        int last = lastRuns[row];
        // Whether the label is new is unpredictable, so this has no branch. NO_RUN is negative.
        last += (bandRuns[last] | -LabelRuns.label(bandRuns[last] ^ label)) >>> 31;
        bandRuns[last] = LabelRuns.run(end, label);
        lastRuns[row] = last;
    }

    /** Lists in {@code contested} the columns whose four surrounding cells disagree, and returns their number. */
    private int listContested(int upper, int lower) {
        int count = 0;
        int last = grid.width() - 1;
        for (int left = 0; left < last; left += Long.BYTES) {
            long own = PackedBytes.get(bestClasses, upper + left);
            long differences = (own ^ PackedBytes.get(bestClasses, upper + left + 1))
                    | (own ^ PackedBytes.get(bestClasses, lower + left))
                    | (own ^ PackedBytes.get(bestClasses, lower + left + 1));
            for (long rest = PackedBytes.nonZero(differences, last - left); rest != 0; rest &= rest - 1) {
                contested[count++] = left + PackedBytes.first(rest);
            }
        }
        if (bestClasses[upper + last] != bestClasses[lower + last]) {
            contested[count++] = last;
        }
        return count;
    }

    /** Draws the band between two columns of the grid, where all cells agree. */
    private void drawUncontested(int upper, int from, int to) {
        if (columns.first(from) < columns.first(to)) {
            for (int row = 0; row < bandHeight; row++) {
                extend(row, columns.first(to), bestClasses[upper + from] & 255);
            }
        }
    }

    /**
     * The usual case of {@link #drawCandidates}: if the four cells have two best classes between them, only the lead of
     * one over the other is interpolated. Returns false, and draws nothing, if they have more.
     *
     * @param toRight what to add to a cell's index for the cell beside it
     * @param below the same for the cell under it
     */
    private boolean drawIfTwoClasses(ScoreGrid scores, int x, int topLeft, int toRight, int below) {
        int topRight = topLeft + toRight;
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
        int start = columns.first(x);
        int end = columns.first(x + 1);
        for (int row = 0; row < bandHeight; row++) {
            float down = rows.weight(bandTop + row);
            float left = upperLeft + down * (lowerLeft - upperLeft);
            float slope = upperRight + down * (lowerRight - upperRight) - left;
            int firstSign = signAt(start, left, slope);
            int lastSign = signAt(end - 1, left, slope);
            if (firstSign != lastSign) {
                extend(row, findCrossing(start, end - 1, firstSign, left, slope), own ^ (change & firstSign));
            }
            extend(row, end, own ^ (change & lastSign));
        }
        return true;
    }

    /** The sign bit, as 0 or -1, of a lead that is linear between two cells. It changes at most once between them. */
    private int signAt(int column, float left, float slope) {
        return Float.floatToRawIntBits(left + columns.weight(column) * slope) >> 31;
    }

    /** The first column whose sign is not that of the column {@code start}. The column {@code last} is such a one. */
    private int findCrossing(int start, int last, int firstSign, float left, float slope) {
        // A bisection, without branches: the step is masked to zero if it would cross.
        int same = start;
        for (int span = last - start; span > 1; span -= span >> 1) {
            same += (span >> 1) & ~(signAt(same + (span >> 1), left, slope) ^ firstSign);
        }
        return same + 1;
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

    private void drawCandidates(int x, int count) {
        for (int row = 0; row < bandHeight; row++) {
            float down = rows.weight(bandTop + row);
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
                extend(row, column + 1, candidates[winner]);
            }
        }
    }
}
