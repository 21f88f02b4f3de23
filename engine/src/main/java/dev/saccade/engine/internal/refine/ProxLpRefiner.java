package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellBlender;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.belief.RegionLabels;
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
     * From this variance, 15 times an observation's, the solver starts from the region's label and not from the cell's
     * own probabilities.
     */
    private static final int WEAK_VARIANCE = 240;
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

    private final Size grid;
    private final float weight;
    private final SparseCrf crf;
    private final CellBlender blender = new CellBlender();
    private final int maxFree;
    private final int[] free;

    private final boolean[] taken;
    private final int[] marginHistogram = new int[PackedCell.CERTAIN + 1];

    /** Prepares for a grid, with this weight on the bilateral kernel. */
    public ProxLpRefiner(Size grid, float weight) {
        this.grid = grid;
        this.weight = weight;
        free = new int[grid.area()];
        maxFree = (int) (MAX_FREE_FRACTION * grid.area());
        crf = new SparseCrf(5 * maxFree, PackedCell.RANKS);
        taken = new boolean[grid.area()];
    }

    @Override
    public Result refine(
            ProbabilityMap map, byte[][] lab, RegionLabels regionLabels, double effort, BooleanSupplier hasTime) {
        long[] cells = map.cells();
        int count = chooseFree(cells, (int) (effort * maxFree));
        crf.clear();
        for (int i = 0; i < count; i++) {
            boolean weak = (map.variance()[free[i]] & 255) >= WEAK_VARIANCE;
            addFree(free[i], cells[free[i]], lab, weak ? regionLabels : RegionLabels.NONE);
        }
        for (int i = 0; i < count; i++) {
            int x = free[i] % grid.width();
            int y = free[i] / grid.width();
            addFixed(x - 1, y, cells, lab);
            addFixed(x + 1, y, cells, lab);
            addFixed(x, y - 1, cells, lab);
            addFixed(x, y + 1, cells, lab);
        }
        int steps = crf.solve(weight, PROXIMAL_STEP, 1, hasTime);
        for (int i = 0; i < count; i++) {
            cells[free[i]] =
                    blender.withProbabilities(cells[free[i]], crf.shareOf(i, 0), crf.shareOf(i, 1), crf.shareOf(i, 2));
        }
        return new Result(map, steps);
    }

    /** Lists at most {@code limit} of the least certain cells in {@code free}, and returns their number. */
    private int chooseFree(long[] cells, int limit) {
        Arrays.fill(marginHistogram, 0);
        Arrays.fill(taken, false);
        int listed = 0;
        for (int at = 0; at < cells.length; at++) {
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
    private static float tone(byte[][] lab, int at) {
        return ((lab[0][at] & 255) + 2 * ((lab[1][at] & 255) - (lab[2][at] & 255))) / TONE_SIGMA;
    }

    private void addFree(int at, long cell, byte[][] lab, RegionLabels startLabels) {
        int x = at % grid.width();
        int y = at / grid.width();
        crf.addFree(x / SPATIAL_SIGMA, y / SPATIAL_SIGMA, tone(lab, at));
        int start = startLabels.classAt(x, y);
        boolean fromRegion = start != RegionLabels.UNLABELLED && PackedCell.probabilityOf(cell, start) > 0;
        for (long rest = cell; rest != 0; rest >>>= 16) {
            int label = PackedCell.label(rest, 0);
            int probability = PackedCell.probability(rest, 0);
            if (probability * CANDIDATE_RATIO < PackedCell.probability(cell, 0) && !fromRegion) {
                break;
            }
            crf.addCandidate(
                    label,
                    COST[probability],
                    !fromRegion ? (float) probability / PackedCell.CERTAIN : label == start ? 1 : 0);
        }
    }

    private void addFixed(int x, int y, long[] cells, byte[][] lab) {
        int at = y * grid.width() + x;
        if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && !taken[at]) {
            taken[at] = true;
            crf.addFixed(x / SPATIAL_SIGMA, y / SPATIAL_SIGMA, tone(lab, at), PackedCell.label(cells[at], 0));
        }
    }
}
