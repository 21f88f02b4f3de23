package dev.saccade.engine.model;

import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.image.Axis;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * Turns a network's scores into cells. Scores are ranked at their own resolution, and interpolated only where that
 * leaves doubt, so a coarse answer costs little more than its size. A workspace for one thread.
 */
public final class ScoreReader {
    /** Steps of the exponential's table for each unit of logit. */
    private static final int STEPS = 64;
    /** Logits are softened by this, or a network's overconfidence would leave fusion nothing to weigh. */
    private static final float SOFTENING = 0.55f;
    /** A class this far behind the best logit gets no share of a cell. */
    private static final float OUT_OF_REACH = 4.4f / SOFTENING;
    /** Between four cells of one class with at least this share, the nearest stands for the rest. */
    private static final int SETTLED = 224;

    private static final float[] DECAY = new float[12 * STEPS];

    static {
        for (int i = 0; i < DECAY.length - 1; i++) {
            DECAY[i] = (float) StrictMath.exp(-(double) i / STEPS);
        }
    }

    private final float[] best = new float[Cells.RANKS];
    private final int[] bestClass = new int[Cells.RANKS];
    private long[] ranked = new long[0];
    private float[] top = new float[0];
    private float[] second = new float[0];
    private float[] line = new float[0];

    /** Overwrites {@code cells} with the class probabilities on a grid that spans the scores. */
    public void read(Scores scores, Size grid, boolean mirrored, long[] cells) {
        Size size = scores.size();
        boolean coarse = size.area() <= grid.area();
        boolean matching = size.equals(grid);
        if (coarse) {
            rankAll(scores);
        }
        Axis columns = new Axis(size.width(), grid.width());
        Axis rows = new Axis(size.height(), grid.height());
        for (int y = 0; y < grid.height(); y++) {
            int to = y * grid.width() + (mirrored ? grid.width() - 1 : 0);
            for (int x = 0; x < grid.width(); x++, to += mirrored ? -1 : 1) {
                long settled = matching
                        ? ranked[y * grid.width() + x]
                        : coarse ? settled(size.width(), columns, x, rows, y) : 0;
                cells[to] = settled != 0 ? settled : interpolate(scores, columns, x, rows, y);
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

    /** Most logits are far ahead of their rivals, which two running maxima show without a branch. */
    private void rankRow(Scores scores, int first, int width) {
        float[] values = scores.values();
        if (scores.kind() == Scores.Kind.IDS) {
            for (int at = first; at < first + width; at++) {
                ranked[at] = Cells.entry((int) values[at], Cells.WHOLE, 0);
            }
            return;
        }
        int area = scores.size().area();
        Arrays.fill(top, 0, width, -Float.MAX_VALUE);
        Arrays.fill(second, 0, width, -Float.MAX_VALUE);
        for (int id = 0; id < scores.classes(); id++) {
            System.arraycopy(values, id * area + first, line, 0, width);
            raise(line, top, second, width);
        }
        boolean logits = scores.kind() == Scores.Kind.LOGITS;
        for (int x = 0, at = first, leader = 0; x < width; x++, at++) {
            if (logits && top[x] - second[x] > OUT_OF_REACH) {
                for (int id = 0; values[leader * area + at] != top[x]; id++) {
                    leader = id;
                }
                ranked[at] = Cells.entry(leader, Cells.WHOLE, 0);
            } else {
                open(logits ? top[x] - OUT_OF_REACH : -Float.MAX_VALUE);
                for (int id = 0; id < scores.classes(); id++) {
                    offer(id, values[id * area + at]);
                }
                ranked[at] = take(scores.kind());
            }
        }
    }

    private static void raise(float[] line, float[] top, float[] second, int width) {
        for (int x = 0; x < width; x++) {
            second[x] = Math.max(second[x], Math.min(top[x], line[x]));
            top[x] = Math.max(top[x], line[x]);
        }
    }

    /** The nearest ranked cell if the four around are sure of one class, and otherwise 0. */
    private long settled(int width, Axis columns, int x, Axis rows, int y) {
        long a = ranked[rows.before(y) * width + columns.before(x)];
        long b = ranked[rows.before(y) * width + columns.after(x)];
        long c = ranked[rows.after(y) * width + columns.before(x)];
        long d = ranked[rows.after(y) * width + columns.after(x)];
        if (Cells.label((a ^ b) | (a ^ c) | (a ^ d), 0) != 0 || Cells.share(a & b & c & d, 0) < SETTLED) {
            return 0;
        }
        return rows.share(y) < 0.5f ? (columns.share(x) < 0.5f ? a : b) : (columns.share(x) < 0.5f ? c : d);
    }

    /** Scores are interpolated before they are compared. */
    private long interpolate(Scores scores, Axis columns, int x, Axis rows, int y) {
        float[] values = scores.values();
        int upper = rows.before(y) * scores.size().width();
        int lower = rows.after(y) * scores.size().width();
        int left = columns.before(x);
        int next = columns.after(x);
        float right = columns.share(x);
        float down = rows.share(y);
        open(-Float.MAX_VALUE);
        if (scores.kind() == Scores.Kind.IDS) {
            vote(values[upper + left], values[upper + next], values[lower + left], values[lower + next], right, down);
            return take(scores.kind());
        }
        for (int id = 0, area = scores.size().area(); id < scores.classes(); id++, upper += area, lower += area) {
            float above = values[upper + left] + right * (values[upper + next] - values[upper + left]);
            float below = values[lower + left] + right * (values[lower + next] - values[lower + left]);
            offer(id, above + down * (below - above));
        }
        return take(scores.kind());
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

    /** Starts on a cell. Nothing of the last may stay, since no offer is taken if the scores are NaN. */
    private void open(float floor) {
        for (int rank = 0; rank < Cells.RANKS; rank++) {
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

    /** The cell of the three best that were offered. */
    private long take(Scores.Kind kind) {
        return kind == Scores.Kind.LOGITS
                ? cell(1, decay(best[0] - best[1]), decay(best[0] - best[2]))
                : cell(Math.max(Float.MIN_NORMAL * Cells.WHOLE, best[0]), Math.max(0, best[1]), Math.max(0, best[2]));
    }

    private long cell(float first, float next, float last) {
        return Cells.of(bestClass[0], first, bestClass[1], next, bestClass[2], last);
    }

    private float decay(float behind) {
        return DECAY[Math.min(DECAY.length - 1, (int) (behind * SOFTENING * STEPS))];
    }
}
