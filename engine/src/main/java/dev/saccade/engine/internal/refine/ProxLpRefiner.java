package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellBlender;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.inference.dense.SparseCrf;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Polish by PROX-LP (Ajanthan and others, "Efficient Linear Programming for Dense CRFs"): one proximal step on a dense
 * CRF over the most uncertain cells, which are called free. Their certain neighbours take part with fixed labels. A
 * workspace for one grid.
 */
public final class ProxLpRefiner implements Refiner {
    // The constants were chosen on CamVid train and generated streets. More free cells, or a kernel that is wider in
    // brightness, eroded thin objects.
    /** A cell is uncertain when its two highest probabilities, out of 255, differ by less than this. */
    private static final int UNCERTAIN_MARGIN = 110;
    /** Bounds the work on a frame that is uncertain everywhere. The least certain cells are taken first. */
    private static final float MAX_FREE_FRACTION = 0.025f;
    /** A class is a candidate for a cell only if its probability is within this factor of the highest. */
    private static final int CANDIDATE_RATIO = 3;
    /** The bilateral kernel's standard deviation in space, in cells. */
    private static final float SPATIAL_SIGMA = 8;
    /** The bilateral kernel's standard deviation in {@link #tone}, in Lab levels. */
    private static final float TONE_SIGMA = 5;
    /**
     * The paper's lambda. One short step did better than longer or more steps. The result is not rounded to labels,
     * because the probabilities place a boundary within its cell.
     */
    private static final float PROXIMAL_STEP = 0.3f;

    private static final float[] COST = new float[PackedCell.CERTAIN + 1];

    static {
        for (int probability = 1; probability < COST.length; probability++) {
            COST[probability] = (float) -StrictMath.log((double) probability / PackedCell.CERTAIN);
        }
    }

    private final float weight;
    private final CellBlender blender = new CellBlender();
    private final int[] marginHistogram = new int[PackedCell.CERTAIN + 1];
    private Size grid = new Size(0, 0);
    private SparseCrf crf = new SparseCrf(0, PackedCell.RANKS);
    private int[] free = new int[0];
    private boolean[] taken = new boolean[0];

    /** Prepares with this weight on the bilateral kernel. */
    public ProxLpRefiner(float weight) {
        this.weight = weight;
    }

    @Override
    public int refine(Observation observation, Frame frame, float stride, BooleanSupplier hasTime) {
        long[] cells = observation.cells();
        Box box = observation.box();
        grid = box.size();
        int maxFree = (int) (MAX_FREE_FRACTION * grid.area());
        if (free.length < grid.area()) {
            free = new int[grid.area()];
            taken = new boolean[grid.area()];
            crf = new SparseCrf(5 * maxFree, PackedCell.RANKS);
        }
        byte[] bgr = frame.crop(new Box(2 * box.left(), 2 * box.top(), 2 * box.width(), 2 * box.height()), grid, false);
        int count = chooseFree(cells, maxFree);
        crf.clear();
        for (int i = 0; i < count; i++) {
            addFree(free[i], cells[free[i]], bgr);
        }
        for (int i = 0; i < count; i++) {
            int x = free[i] % grid.width();
            int y = free[i] / grid.width();
            addFixed(x - 1, y, cells, bgr);
            addFixed(x + 1, y, cells, bgr);
            addFixed(x, y - 1, cells, bgr);
            addFixed(x, y + 1, cells, bgr);
        }
        int steps = crf.solve(weight, PROXIMAL_STEP, 1, hasTime);
        for (int i = 0; i < count; i++) {
            cells[free[i]] =
                    blender.withProbabilities(cells[free[i]], crf.shareOf(i, 0), crf.shareOf(i, 1), crf.shareOf(i, 2));
        }
        return steps;
    }

    /** Lists at most {@code limit} of the least certain cells in {@code free}, and returns their number. */
    private int chooseFree(long[] cells, int limit) {
        Arrays.fill(marginHistogram, 0);
        Arrays.fill(taken, false);
        int listed = 0;
        for (int at = 0; at < grid.area(); at++) {
            if (margin(cells[at]) < UNCERTAIN_MARGIN) {
                marginHistogram[margin(cells[at])]++;
                free[listed++] = at;
            }
        }
        int bound = 0;
        for (int room = limit - marginHistogram[0];
                bound < UNCERTAIN_MARGIN && room >= 0;
                room -= marginHistogram[bound]) {
            bound++;
        }
        int count = 0;
        for (int i = 0; i < listed; i++) {
            int at = free[i];
            taken[at] = margin(cells[at]) < bound;
            if (taken[at]) {
                free[count++] = at;
            }
        }
        return count;
    }

    private static int margin(long cell) {
        return Math.abs(PackedCell.probability(cell, 0) - PackedCell.probability(cell, 1));
    }

    /**
     * The kernel's one colour feature: lightness plus one axis of colour. A second feature doubled the cost and gained
     * little on real streets.
     */
    private static float tone(byte[] bgr, int at) {
        return ((bgr[3 * at] & 255) + (bgr[3 * at + 2] & 255) - (bgr[3 * at + 1] & 255)) / TONE_SIGMA;
    }

    private void addFree(int at, long cell, byte[] bgr) {
        int x = at % grid.width();
        int y = at / grid.width();
        crf.addFree(x / SPATIAL_SIGMA, y / SPATIAL_SIGMA, tone(bgr, at));
        for (long rest = cell; rest != 0; rest >>>= 16) {
            int label = PackedCell.label(rest, 0);
            int probability = PackedCell.probability(rest, 0);
            if (probability * CANDIDATE_RATIO < PackedCell.probability(cell, 0)) {
                break;
            }
            crf.addCandidate(label, COST[probability], (float) probability / PackedCell.CERTAIN);
        }
    }

    private void addFixed(int x, int y, long[] cells, byte[] bgr) {
        int at = y * grid.width() + x;
        if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && !taken[at]) {
            taken[at] = true;
            crf.addFixed(x / SPATIAL_SIGMA, y / SPATIAL_SIGMA, tone(bgr, at), PackedCell.label(cells[at], 0));
        }
    }
}
