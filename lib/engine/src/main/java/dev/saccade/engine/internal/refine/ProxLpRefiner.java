package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.model.Tuning;
import java.util.function.BooleanSupplier;

/**
 * Polish by PROX-LP (Ajanthan and others, "Efficient Linear Programming for Dense CRFs") on a band around an
 * observation's class edges, under a kernel on position and colour.
 *
 * <p>The band and the kernel are as wide as the network's output is blurred. The band's cells are pooled into {@link
 * Clusters}, the LP is solved on those, and each uncertain cell then adds its cluster's pull to its own log odds. So
 * the result is still probabilities, which place a boundary within a cluster and within a cell. A workspace for one
 * thread.
 */
public final class ProxLpRefiner implements Refiner {
    // The constants were chosen on MSRC, CamVid train and two fixed cameras, with five models. Widths are in cells.
    /** A tile's side, for each cell of {@linkplain ClassEdges#transitionWidth transition width}. */
    private static final float TILE_SIDE_PER_WIDTH = 1.3f;

    private static final int MIN_TILE_SIDE = 4;
    /** The kernel's weight in log odds, likewise. A sharp model is mostly right, and gets little. */
    private static final float WEIGHT_PER_WIDTH = 0.8f;

    private static final float MIN_WEIGHT = 3;
    private static final float MAX_WEIGHT = 6;
    /** Bounds a card's weight, as a multiple of the default. Beyond this the kernel alone decides anyway. */
    private static final float MAX_RELATIVE_WEIGHT = 16;
    /** A model that gives class ids has transitions up to this many times the spacing of its outputs. */
    private static final float MAX_STEP_WIDTH = 1.4f;
    /** Such a model's edges are taken to be uncertain over this width, plus that spacing. */
    private static final float SOFTENED_WIDTH = 3;
    /** Neighbours repeat the network's errors, so their agreement with a cell's class counts for this share only. */
    private static final float AGREEMENT_WEIGHT = 0.5f;
    /** Divides the log odds that result. Without it they are overconfident, by their Brier score. */
    private static final int TEMPERATURE = 3;

    /** Cells that have been carried along the flow have its error too, so the image counts for this much more. */
    private static final float SPARSE_WEIGHT = 1.5f;

    private final float relativeWeight;
    private final ClassEdges edges = new ClassEdges();
    private final Band band = new Band();
    private final Clusters clusters = new Clusters();
    private final ClusterCrf crf = new ClusterCrf();
    /** What each cluster adds to the {@link LogOdds} of its cells. */
    private int[] shifts = new int[0];

    /** Prepares with a model's {@link Tuning#polish}. */
    public ProxLpRefiner(float polish) {
        relativeWeight = Math.min(MAX_RELATIVE_WEIGHT, polish / Tuning.DEFAULT.polish());
    }

    @Override
    public int refine(Observation observation, Frame frame, Grid grid, Size scores, BooleanSupplier hasTime) {
        long[] cells = observation.cells();
        Box box = observation.box();
        Size size = box.size();
        if (!findEdges(cells, size, Runs.of(size), hasTime)) {
            return 0;
        }
        float width = edges.transitionWidth();
        float outputSpacing = Math.max(1, (float) Math.sqrt((double) size.area() / scores.area()));
        if (width < MAX_STEP_WIDTH * outputSpacing) {
            width = Math.min(Clusters.MAX_TILE_SIDE, SOFTENED_WIDTH + outputSpacing);
            edges.soften(cells, size, Math.round(width));
        }
        return solve(cells, frame.crop(grid.toWorking(box), size, false), size, width, 1, hasTime);
    }

    @Override
    public int refineSparse(long[] cells, Size size, Runs edgeRuns, Frame frame, BooleanSupplier hasTime) {
        return findEdges(cells, size, edgeRuns, hasTime)
                ? solve(
                        cells,
                        frame.crop(Box.of(frame.size()), size, false),
                        size,
                        edges.transitionWidth(),
                        SPARSE_WEIGHT,
                        hasTime)
                : 0;
    }

    /** Returns whether there is anything to do. */
    private boolean findEdges(long[] cells, Size size, Runs runs, BooleanSupplier hasTime) {
        if (relativeWeight * MAX_WEIGHT * LogOdds.UNIT < 1 || !hasTime.getAsBoolean()) {
            return false;
        }
        edges.find(cells, size, runs);
        return edges.count() > 0;
    }

    private int solve(long[] cells, byte[] bgr, Size size, float width, float weightFactor, BooleanSupplier hasTime) {
        band.mark(edges, size, Math.round(clamp(TILE_SIDE_PER_WIDTH * width, MIN_TILE_SIDE, Clusters.MAX_TILE_SIDE)));
        if (!clusters.pool(cells, bgr, size, band, hasTime) || !crf.build(clusters, band, hasTime)) {
            return 0;
        }
        float kernelWeight = weightFactor * relativeWeight * clamp(WEIGHT_PER_WIDTH * width, MIN_WEIGHT, MAX_WEIGHT);
        int steps = crf.solve(clusters, kernelWeight, hasTime);
        findShifts(kernelWeight);
        applyShifts(cells);
        return steps;
    }

    private static float clamp(float value, float min, float max) {
        return Math.max(min, Math.min(max, value));
    }

    private void findShifts(float kernelWeight) {
        if (shifts.length < clusters.count()) {
            shifts = new int[2 * clusters.count()];
        }
        for (int cluster = 0; cluster < clusters.count(); cluster++) {
            float support = crf.supportForRival(cluster);
            shifts[cluster] = (int) (LogOdds.UNIT * kernelWeight * Math.max(support, AGREEMENT_WEIGHT * support));
        }
    }

    private void applyShifts(long[] cells) {
        for (int i = 0; i < clusters.freeCellCount(); i++) {
            int at = clusters.freeCell(i);
            int before = LogOdds.of(cells[at]);
            int after = before + shifts[clusters.clusterOfFreeCell(i)];
            // A cell that keeps its class is tempered no further than back to the network's own confidence.
            int tempered = after > 0 ? after / TEMPERATURE : Math.min(after / TEMPERATURE, Math.max(before, after));
            cells[at] = LogOdds.with(cells[at], tempered);
        }
    }
}
