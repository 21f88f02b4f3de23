package dev.saccade.engine.internal.network;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.model.Scores;
import java.util.Arrays;

/**
 * Resamples a network's scores onto the belief's grid, as {@linkplain PackedCell packed cells}. Scores are first ranked
 * at their own resolution, and interpolated only where that leaves doubt, so a low-resolution output is cheap to read.
 * A workspace for one thread.
 */
public final class ScoreReader {
    /** Entries of the table of exp(-x) for each unit of x. */
    private static final int STEPS = 64;
    /** A class whose softened logit is this far below the best has a probability too small for a cell to store. */
    private static final float NEGLIGIBLE_GAP = 4.4f;
    /** Between four output pixels of one class with at least this probability, out of 255, the nearest is copied. */
    private static final int CONFIDENT = 224;

    private static final float[] EXP_TABLE = new float[12 * STEPS];

    static {
        for (int i = 0; i < EXP_TABLE.length - 1; i++) {
            EXP_TABLE[i] = (float) StrictMath.exp(-(double) i / STEPS);
        }
    }

    private final float inverseTemperature;
    private final float negligibleLogitGap;
    private final float[] best = new float[PackedCell.RANKS];
    private final int[] bestClass = new int[PackedCell.RANKS];
    private long[] ranked = new long[0];
    private float[] top = new float[0];
    private float[] second = new float[0];
    private float[] line = new float[0];

    /** Prepares for a model whose logits are to be divided by this temperature. */
    public ScoreReader(float temperature) {
        inverseTemperature = 1 / temperature;
        negligibleLogitGap = NEGLIGIBLE_GAP / inverseTemperature;
    }

    /** Overwrites {@code cells} with the class probabilities on a grid that spans the scores. */
    public void read(Scores scores, Size grid, boolean mirrored, long[] cells) {
        Size size = scores.size();
        boolean coarse = size.area() <= grid.area();
        boolean matching = size.equals(grid);
        if (coarse) {
            rankAll(scores);
        }
        AxisInterpolation columns = new AxisInterpolation(size.width(), grid.width());
        AxisInterpolation rows = new AxisInterpolation(size.height(), grid.height());
        for (int y = 0; y < grid.height(); y++) {
            int to = y * grid.width() + (mirrored ? grid.width() - 1 : 0);
            for (int x = 0; x < grid.width(); x++, to += mirrored ? -1 : 1) {
                long known = matching
                        ? ranked[y * grid.width() + x]
                        : coarse ? nearestIfConfident(size.width(), columns, x, rows, y) : 0;
                cells[to] = known != 0 ? known : interpolate(scores, columns, x, rows, y);
            }
        }
    }

    private void rankAll(Scores scores) {
        Size size = scores.size();
        if (ranked.length < size.area()) {
            ranked = new long[size.area()];
        }
        if (top.length < size.width()) {
            top = new float[size.width()];
            second = new float[size.width()];
            line = new float[size.width()];
        }
        for (int first = 0; first < size.area(); first += size.width()) {
            rankRow(scores, first, size.width());
        }
    }

    /**
     * Ranks one row. In most pixels one logit is far above the rest, which two running maxima show without a branch.
     */
    private void rankRow(Scores scores, int first, int width) {
        float[] values = scores.values();
        if (scores.kind() == Scores.Kind.IDS) {
            for (int at = first; at < first + width; at++) {
                ranked[at] = PackedCell.entry((int) values[at], PackedCell.CERTAIN, 0);
            }
            return;
        }
        int area = scores.size().area();
        Arrays.fill(top, 0, width, -Float.MAX_VALUE);
        Arrays.fill(second, 0, width, -Float.MAX_VALUE);
        for (int id = 0; id < scores.classes(); id++) {
            System.arraycopy(values, id * area + first, line, 0, width);
            updateTopTwo(line, top, second, width);
        }
        boolean probabilities = scores.kind() == Scores.Kind.PROBABILITIES;
        for (int x = 0, at = first, leader = 0; x < width; x++, at++) {
            float topLogit = logit(top[x], probabilities);
            if (topLogit - logit(second[x], probabilities) > negligibleLogitGap) {
                for (int id = 0; values[leader * area + at] != top[x]; id++) {
                    leader = id;
                }
                ranked[at] = PackedCell.entry(leader, PackedCell.CERTAIN, 0);
            } else {
                startCell(topLogit - negligibleLogitGap);
                for (int id = 0; id < scores.classes(); id++) {
                    offer(id, logit(values[id * area + at], probabilities));
                }
                ranked[at] = finishCell(scores.kind());
            }
        }
    }

    private static float logit(float score, boolean isProbability) {
        return isProbability ? FastLog.of(score) : score;
    }

    private static void updateTopTwo(float[] line, float[] top, float[] second, int width) {
        for (int x = 0; x < width; x++) {
            second[x] = Math.max(second[x], Math.min(top[x], line[x]));
            top[x] = Math.max(top[x], line[x]);
        }
    }

    /** The nearest ranked pixel if the four around the cell are confident of one class; otherwise 0, the empty cell. */
    private long nearestIfConfident(int width, AxisInterpolation columns, int x, AxisInterpolation rows, int y) {
        long a = ranked[rows.before(y) * width + columns.before(x)];
        long b = ranked[rows.before(y) * width + columns.after(x)];
        long c = ranked[rows.after(y) * width + columns.before(x)];
        long d = ranked[rows.after(y) * width + columns.after(x)];
        if (PackedCell.label((a ^ b) | (a ^ c) | (a ^ d), 0) != 0
                || PackedCell.probability(a & b & c & d, 0) < CONFIDENT) {
            return 0;
        }
        return rows.weight(y) < 0.5f ? (columns.weight(x) < 0.5f ? a : b) : (columns.weight(x) < 0.5f ? c : d);
    }

    /** Logits are interpolated before they are compared. */
    private long interpolate(Scores scores, AxisInterpolation columns, int x, AxisInterpolation rows, int y) {
        float[] values = scores.values();
        int upper = rows.before(y) * scores.size().width();
        int lower = rows.after(y) * scores.size().width();
        int left = columns.before(x);
        int next = columns.after(x);
        float right = columns.weight(x);
        float down = rows.weight(y);
        startCell(-Float.MAX_VALUE);
        if (scores.kind() == Scores.Kind.IDS) {
            vote(values[upper + left], values[upper + next], values[lower + left], values[lower + next], right, down);
            return finishCell(scores.kind());
        }
        boolean probabilities = scores.kind() == Scores.Kind.PROBABILITIES;
        for (int id = 0, area = scores.size().area(); id < scores.classes(); id++, upper += area, lower += area) {
            float upperLeft = logit(values[upper + left], probabilities);
            float lowerLeft = logit(values[lower + left], probabilities);
            float above = upperLeft + right * (logit(values[upper + next], probabilities) - upperLeft);
            float below = lowerLeft + right * (logit(values[lower + next], probabilities) - lowerLeft);
            offer(id, above + down * (below - above));
        }
        return finishCell(scores.kind());
    }

    /** Each of the four ids around a cell votes with its bilinear weight. */
    private void vote(float a, float b, float c, float d, float right, float down) {
        for (int corner = 0; corner < 4; corner++) {
            float id = corner == 0 ? a : corner == 1 ? b : corner == 2 ? c : d;
            boolean counted = (corner > 0 && id == a) || (corner > 1 && id == b) || (corner > 2 && id == c);
            float votes = (1 - down) * ((id == a ? 1 - right : 0) + (id == b ? right : 0))
                    + down * ((id == c ? 1 - right : 0) + (id == d ? right : 0));
            if (!counted) {
                offer((int) id, votes);
            }
        }
    }

    /** Resets the three best. The classes are reset too, because NaN scores would leave the last cell's in place. */
    private void startCell(float floor) {
        for (int rank = 0; rank < PackedCell.RANKS; rank++) {
            best[rank] = floor;
            bestClass[rank] = 0;
        }
    }

    private void offer(int id, float score) {
        if (score > best[2]) {
            int rank = 2;
            for (; rank > 0 && score > best[rank - 1]; rank--) {
                best[rank] = best[rank - 1];
                bestClass[rank] = bestClass[rank - 1];
            }
            best[rank] = score;
            bestClass[rank] = id;
        }
    }

    /**
     * Packs the three best that were offered: a softmax of logits at the model's temperature, or normalised votes of
     * ids.
     */
    private long finishCell(Scores.Kind kind) {
        return kind != Scores.Kind.IDS
                ? cell(1, relativeWeight(best[0] - best[1]), relativeWeight(best[0] - best[2]))
                : cell(
                        Math.max(Float.MIN_NORMAL * PackedCell.CERTAIN, best[0]),
                        Math.max(0, best[1]),
                        Math.max(0, best[2]));
    }

    private long cell(float first, float next, float last) {
        return PackedCell.of(bestClass[0], first, bestClass[1], next, bestClass[2], last);
    }

    private float relativeWeight(float logitGap) {
        return EXP_TABLE[Math.min(EXP_TABLE.length - 1, (int) (logitGap * inverseTemperature * STEPS))];
    }
}
