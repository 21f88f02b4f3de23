package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.image.PackedBytes;
import java.util.BitSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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

    /** The cells whose best class is needed, and those from which a square to the next cells is drawn. */
    private final BitSet cellsToRead = new BitSet();

    private final BitSet squaresToDraw = new BitSet();
    /** The runs of the band that is being drawn. Each row has room for as many runs as pixels, after an empty run. */
    private final int[] bandRuns;
    /** For each row of the band, the index of its last run so far. */
    private final int[] lastRuns;

    /** For each row of the band, how many of its runs in the old image have been passed. */
    private final int[] passedRuns;

    /** What places the edges between two classes in the current call; null if they are only interpolated. */
    private @Nullable GuidedEdge guided;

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
        passedRuns = new int[maxBandHeight];
    }

    /** The grid that this instance draws. */
    public Size grid() {
        return grid;
    }

    /** Draws the whole image. It is for reading only, because the next call updates it. */
    public LabelRuns draw(ScoreGrid scores) {
        redraw(scores, Runs.of(grid), Optional.empty(), labels);
        return labels;
    }

    /**
     * Draws anew those pixels of an image that lie between some cells and their neighbours.
     *
     * @param guide if there is one, cells up to three from those are read, and otherwise only the neighbours
     */
    public void redraw(ScoreGrid scores, Runs changed, Optional<GuidedEdge> guide, LabelRuns image) {
        guided = guide.orElse(null);
        int width = grid.width();
        cellsToRead.clear();
        squaresToDraw.clear();
        changed.forEach((start, end, y) -> {
            int left = Math.max(0, start - 1);
            for (int near = Math.max(0, y - 1); near <= Math.min(grid.height() - 1, y + 1); near++) {
                cellsToRead.set(near * width + left, near * width + Math.min(width, end + 1));
            }
            for (int top = Math.max(0, y - 1); top <= y; top++) {
                squaresToDraw.set(top * width + left, top * width + end);
            }
        });
        for (int at = cellsToRead.nextSetBit(0); at >= 0; ) {
            int end = cellsToRead.nextClearBit(at);
            scores.best(at, end - at, bestClasses);
            at = cellsToRead.nextSetBit(end);
        }
        for (int at = squaresToDraw.nextSetBit(0); at >= 0; at = squaresToDraw.nextSetBit((at / width + 1) * width)) {
            drawBand(scores, at / width, image);
        }
    }

    private void drawBand(ScoreGrid scores, int y, LabelRuns image) {
        bandTop = rows.first(y);
        bandHeight = rows.first(y + 1) - bandTop;
        for (int row = 0; row < bandHeight; row++) {
            lastRuns[row] = emptyRunOf(row);
            bandRuns[lastRuns[row]] = NO_RUN;
            passedRuns[row] = 0;
        }
        int upper = y * grid.width();
        int lower = Math.min(y + 1, grid.height() - 1) * grid.width();
        int done = 0;
        for (int at = squaresToDraw.nextSetBit(upper); bandHeight > 0 && at >= 0 && at < upper + grid.width(); ) {
            keep(image, columns.first(done), columns.first(at - upper));
            done = Math.min(grid.width(), squaresToDraw.nextClearBit(at) - upper);
            drawSquares(scores, upper, lower, at - upper, done);
            at = squaresToDraw.nextSetBit(upper + done);
        }
        keep(image, columns.first(done), size.width());
        for (int row = 0; row < bandHeight; row++) {
            image.setRow(bandTop + row, bandRuns, emptyRunOf(row) + 1, lastRuns[row] - emptyRunOf(row));
        }
    }

    /** Copies some columns of the band from the old image. */
    private void keep(LabelRuns image, int start, int end) {
        for (int row = 0; row < bandHeight && start < end; row++) {
            int[] old = image.rows()[bandTop + row];
            int next = passedRuns[row];
            for (; LabelRuns.end(old[next]) < end; next++) {
                if (LabelRuns.end(old[next]) > start) {
                    extend(row, LabelRuns.end(old[next]), LabelRuns.label(old[next]));
                }
            }
            extend(row, end, LabelRuns.label(old[next]));
            passedRuns[row] = next;
        }
    }

    /** Draws the band between two columns of the grid. */
    private void drawSquares(ScoreGrid scores, int upper, int lower, int start, int end) {
        int count = listContested(upper, lower, start, end);
        int drawn = start;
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
        drawUncontested(upper, drawn, end);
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
    private int listContested(int upper, int lower, int start, int end) {
        int count = 0;
        int last = Math.min(end, grid.width() - 1);
        for (int left = start; left < last; left += Long.BYTES) {
            long own = PackedBytes.get(bestClasses, upper + left);
            long differences = (own ^ PackedBytes.get(bestClasses, upper + left + 1))
                    | (own ^ PackedBytes.get(bestClasses, lower + left))
                    | (own ^ PackedBytes.get(bestClasses, lower + left + 1));
            for (long rest = PackedBytes.nonZero(differences, last - left); rest != 0; rest &= rest - 1) {
                contested[count++] = left + PackedBytes.first(rest);
            }
        }
        if (last < end && bestClasses[upper + last] != bestClasses[lower + last]) {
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
        if (guided != null) {
            guided.fit(scores, x, topLeft / grid.width(), own, other);
            drawGuided(guided, x, own, change);
            return true;
        }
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

    private void drawGuided(GuidedEdge edge, int x, int own, int change) {
        for (int row = 0; row < bandHeight; row++) {
            float down = rows.weight(bandTop + row);
            for (int column = columns.first(x); column < columns.first(x + 1); column++) {
                float lead = edge.leadAt(column, bandTop + row, columns.weight(column), down);
                extend(row, column + 1, own ^ (change & (Float.floatToRawIntBits(lead) >> 31)));
            }
        }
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
