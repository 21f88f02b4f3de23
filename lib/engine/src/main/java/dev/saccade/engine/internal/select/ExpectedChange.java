package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.ClassWeights;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.motion.ChangedTiles;
import java.util.Arrays;

/**
 * How many labels a probe is expected to change in each tile of the grid, and what that is worth. A workspace for one
 * grid.
 *
 * <p>A cell's <em>expected change</em> is the chance that its label is wrong, times the Kalman gain with which a probe
 * would be fused there. Its <em>worth</em> is that times two weights. One is its variance, because a label that has
 * gone unchecked for long would also stay wrong for long. The other is larger for a rare class, of which one cell is a
 * larger part. Both are counted as fractions of the frame.
 */
final class ExpectedChange {
    /** A tile's side, in cells. */
    static final int TILE = 8;

    /** Every second cell along each side is read. */
    private static final int SAMPLE_STEP = 2;

    /** Out of 255. It is added as the variance nears its maximum, as it does where a new object has appeared. */
    private static final float LOST_TRACK_UNCERTAINTY = 48;

    /**
     * With a fixed camera, variance comes only from a change that the flow could not explain. That may be a new
     * object, which matters more than its few cells do, so this times the variance is added to a cell's weighted
     * uncertainty.
     */
    private static final float NOVELTY = 1;

    private final Size grid;
    private final Size tiles;
    private final float perSample;

    // Sums over each tile's cells, where u is the chance that a label is wrong, v the variance and w the class's
    // weight.
    private final float[] sumU;
    private final float[] sumUv;
    private final float[] sumUvw;
    private final float[] sumUvwv;

    private final ClassWeights weights = new ClassWeights();

    /** What a cell's own chance of being wrong is multiplied by, given the cells around it. */
    @FunctionalInterface
    interface Context {
        /** Judges each cell alone. */
        Context NONE = (x, y, label) -> 1;

        float factor(int x, int y, int label);
    }

    ExpectedChange(Size grid) {
        this.grid = grid;
        tiles = new Size((grid.width() + TILE - 1) / TILE, (grid.height() + TILE - 1) / TILE);
        perSample = (float) (SAMPLE_STEP * SAMPLE_STEP) / grid.area() / PackedCell.CERTAIN;
        sumU = new float[tiles.area()];
        sumUv = new float[tiles.area()];
        sumUvw = new float[tiles.area()];
        sumUvwv = new float[tiles.area()];
    }

    Size tiles() {
        return tiles;
    }

    /** Overwrites every tile's sums. */
    void measure(Posterior posterior, ChangedTiles changed, Context context) {
        weights.measure(posterior.cells());
        for (float[] sums : new float[][] {sumU, sumUv, sumUvw, sumUvwv}) {
            Arrays.fill(sums, 0);
        }
        for (int y = 0; y < grid.height(); y += SAMPLE_STEP) {
            measureRow(posterior, changed, context, y);
        }
    }

    private void measureRow(Posterior posterior, ChangedTiles changed, Context context, int y) {
        CellPlanes cells = posterior.cells();
        byte[] variances = posterior.variance();
        float novelty = changed.isAll() ? 0 : NOVELTY;
        for (int x = 0, at = y * grid.width(); x < grid.width(); x += SAMPLE_STEP, at += SAMPLE_STEP) {
            int variance = (variances[at] & 255) - (changed.contains(x, y) ? 0 : Belief.SETTLED_VARIANCE);
            if (variance <= 0) {
                continue;
            }
            long cell = cells.get(at);
            int label = PackedCell.label(cell, 0);
            int rival = PackedCell.probability(cell, 1) > 0 ? PackedCell.label(cell, 1) : label;
            float lost = variance * (1f / Belief.MAX_VARIANCE);
            float uncertainty =
                    PackedCell.CERTAIN - PackedCell.probability(cell, 0) + LOST_TRACK_UNCERTAINTY * lost * lost * lost;
            float wrong = uncertainty * context.factor(x, y, label);
            float novel = novelty * Math.max(0, variance - Belief.SETTLED_VARIANCE);
            float worth = (wrong * weights.between(label, rival) + novel) * variance;
            int tile = y / TILE * tiles.width() + x / TILE;
            sumU[tile] += wrong;
            sumUv[tile] += wrong * variance;
            sumUvw[tile] += worth;
            sumUvwv[tile] += worth * variance;
        }
    }

    /**
     * Forgets the tiles that a probe has just seen well: all of its box but the tiles along an edge inside the frame.
     */
    void discard(Box box) {
        int left = box.left() == 0 ? 0 : box.left() / TILE + 1;
        int top = box.top() == 0 ? 0 : box.top() / TILE + 1;
        int right = box.right() == grid.width() ? tiles.width() : box.right() / TILE - 1;
        int bottom = box.bottom() == grid.height() ? tiles.height() : box.bottom() / TILE - 1;
        for (int y = top; y < bottom && left < right; y++) {
            Arrays.fill(sumU, y * tiles.width() + left, y * tiles.width() + right, 0);
        }
    }

    /** The worth of probing a tile, where an observation at full resolution has a variance of 1. */
    float worth(int tile, float observationVariance) {
        return sumU[tile] == 0
                ? 0
                : perSample
                        / Belief.VARIANCE_UNIT
                        * sumUvw[tile]
                        * gain(sumUvwv[tile] / sumUvw[tile], observationVariance);
    }

    /** The fraction of the frame's labels that a probe of a box is expected to change, before calibration. */
    float within(Box box, float observationVariance) {
        float total = 0;
        for (int y = (box.top() + TILE / 2) / TILE; y < (box.bottom() + TILE / 2) / TILE; y++) {
            for (int x = (box.left() + TILE / 2) / TILE; x < (box.right() + TILE / 2) / TILE; x++) {
                int tile = y * tiles.width() + x;
                total += sumU[tile] == 0 ? 0 : sumU[tile] * gain(sumUv[tile] / sumU[tile], observationVariance);
            }
        }
        return perSample * total;
    }

    private static float gain(float variance, float observationVariance) {
        return variance / (variance + Belief.VARIANCE_UNIT * observationVariance);
    }
}
