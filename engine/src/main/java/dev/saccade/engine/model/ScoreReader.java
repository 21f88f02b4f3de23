package dev.saccade.engine.model;

import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.image.Axis;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/** Turns a network's scores into cells. A workspace for one thread. */
public final class ScoreReader {

    /** Steps of the exponential's table for each unit of logit. */
    private static final int STEPS = 64;

    /** Logits are softened by this, or a network's overconfidence would leave fusion nothing to weigh. */
    private static final float SOFTENING = 0.7f;

    private static final float[] DECAY = new float[12 * STEPS];

    static {
        for (int i = 0; i < DECAY.length - 1; i++) {
            DECAY[i] = (float) StrictMath.exp(-(double) i / STEPS);
        }
    }

    private float[] row = new float[0];
    private float[] line = new float[0];
    /** By rank, then column. */
    private float[][] best = new float[Cells.RANKS][0];

    private int[][] bestClass = new int[Cells.RANKS][0];

    /** Overwrites {@code cells} with the class probabilities on a grid that spans the scores. */
    public void read(Scores scores, Size grid, boolean mirrored, long[] cells) {
        Axis columns = new Axis(scores.size().width(), grid.width());
        Axis rows = new Axis(scores.size().height(), grid.height());
        for (int y = 0; y < grid.height(); y++) {
            rank(scores, columns, rows, y, grid.width());
            for (int x = 0; x < grid.width(); x++) {
                cells[y * grid.width() + (mirrored ? grid.width() - 1 - x : x)] = scores.kind() == Scores.Kind.LOGITS
                        ? cell(x, 1, decay(best[0][x] - best[1][x]), decay(best[0][x] - best[2][x]))
                        : cell(
                                x,
                                Math.max(Float.MIN_NORMAL * Cells.WHOLE, best[0][x]),
                                Math.max(0, best[1][x]),
                                Math.max(0, best[2][x]));
            }
        }
    }

    private long cell(int x, float first, float second, float third) {
        return Cells.of(bestClass[0][x], first, bestClass[1][x], second, bestClass[2][x], third);
    }

    private float decay(float behind) {
        return DECAY[Math.min(DECAY.length - 1, (int) (behind * SOFTENING * STEPS))];
    }

    /** Finds the three best classes along one row of the grid. Scores are interpolated before they are compared. */
    private void rank(Scores scores, Axis columns, Axis rows, int y, int length) {
        int width = scores.size().width();
        if (line.length < length || row.length < width) {
            row = new float[Math.max(width, row.length)];
            line = new float[Math.max(length, line.length)];
            best = new float[Cells.RANKS][line.length];
            bestClass = new int[Cells.RANKS][line.length];
        }
        for (float[] plane : best) {
            Arrays.fill(plane, 0, length, -Float.MAX_VALUE);
        }
        float[] values = scores.values();
        int upper = rows.before(y) * width;
        int lower = rows.after(y) * width;
        float down = rows.share(y);
        if (scores.kind() == Scores.Kind.IDS) {
            for (int x = 0; x < length; x++) {
                rankIds(x, values, upper, lower, columns, down);
            }
            return;
        }
        for (int id = 0, plane = 0;
                id < scores.classes();
                id++, plane += scores.size().area()) {
            for (int x = 0; x < width; x++) {
                row[x] = values[plane + upper + x] + down * (values[plane + lower + x] - values[plane + upper + x]);
            }
            columns.interpolate(row, line, 0);
            float[] third = best[2];
            for (int x = 0; x < length; x++) {
                if (line[x] > third[x]) {
                    insert(x, id, line[x]);
                }
            }
        }
    }

    /** Each of the four ids around a cell votes with its bilinear weight. */
    private void rankIds(int x, float[] ids, int upper, int lower, Axis columns, float down) {
        float a = ids[upper + columns.before(x)];
        float b = ids[upper + columns.after(x)];
        float c = ids[lower + columns.before(x)];
        float d = ids[lower + columns.after(x)];
        float right = columns.share(x);
        for (int corner = 0; corner < 4; corner++) {
            float id = corner == 0 ? a : corner == 1 ? b : corner == 2 ? c : d;
            boolean counted = (corner > 0 && id == a) || (corner > 1 && id == b) || (corner > 2 && id == c);
            float votes = (1 - down) * ((id == a ? 1 - right : 0) + (id == b ? right : 0))
                    + down * ((id == c ? 1 - right : 0) + (id == d ? right : 0));
            if (!counted && votes > best[2][x]) {
                insert(x, (int) id, votes);
            }
        }
    }

    private void insert(int x, int id, float score) {
        int rank = 2;
        for (; rank > 0 && score > best[rank - 1][x]; rank--) {
            best[rank][x] = best[rank - 1][x];
            bestClass[rank][x] = bestClass[rank - 1][x];
        }
        best[rank][x] = score;
        bestClass[rank][x] = id;
    }
}
