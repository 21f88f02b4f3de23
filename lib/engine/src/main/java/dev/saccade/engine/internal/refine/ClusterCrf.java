package dev.saccade.engine.internal.refine;

import dev.saccade.inference.dense.BinaryCrf;
import java.util.function.BooleanSupplier;

/**
 * The dense CRF over a band's {@link Clusters}, and what its solution says about each of them.
 *
 * <p>Two clusters are joined by the {@link BilateralKernel} times both their {@link ClassBalance} weights. Each one's
 * unary is scaled by the sum of its edges, so the pull on it is a mean over its neighbours, whether its colour is
 * common or rare. Free clusters that choose between the same two classes are solved together, as a two-label LP; any
 * other neighbour keeps its class, and folds into the unary. A cluster's <em>side</em> is 1 for the higher-numbered of
 * two classes and -1 for the lower. A workspace for one thread.
 */
final class ClusterCrf {
    /** The LP takes this share of the kernel's weight. With all of it, the LP's optimum erodes small objects. */
    private static final float LP_WEIGHT = 0.4f;
    /** The paper's lambda. */
    private static final float PROXIMAL_STEP = 0.3f;
    /** Further steps changed the masks little. */
    private static final int MAX_STEPS = 3;

    private final ClassBalance balance = new ClassBalance();
    private final BinaryCrf lp = new BinaryCrf();
    /** The clusters that one cluster reaches, out of those in five tiles. */
    private final int[] reached = new int[5 * Clusters.MAX_TILE_SIDE * Clusters.MAX_TILE_SIDE];

    private long[] points = new long[0];
    private float[] weights = new float[0];
    private int[] labels = new int[0];
    /** A cluster's two classes as {@code higher << 8 | lower}. A fixed cluster has its class twice. */
    private int[] pairs = new int[0];
    /** The sum over a cluster's neighbours, itself included, of the kernel times their weight. */
    private float[] degrees = new float[0];
    /** The same over the neighbours that are not solved with it, times their side. */
    private float[] fixedPulls = new float[0];
    /** Each cluster's side in the LP's solution, which may be fractional. */
    private float[] sides = new float[0];
    /** What the solved neighbours add to {@link #fixedPulls}, times the cluster's own weight. */
    private float[] freePulls = new float[0];

    /** Joins the clusters by the kernel, and returns false if time ran out first. */
    boolean build(Clusters clusters, Band band, BooleanSupplier hasTime) {
        reserve(clusters.count());
        balance.weigh(clusters, band, weights);
        lp.clear(clusters.count());
        for (int row = 0; row < band.rows(); row++) {
            if (!hasTime.getAsBoolean()) {
                return false;
            }
            for (int column = 0; column < band.columns(); column++) {
                addTile(clusters, band, column, row);
            }
        }
        return true;
    }

    private void reserve(int count) {
        if (points.length < count) {
            int capacity = count + count / 2;
            points = new long[capacity];
            weights = new float[capacity];
            labels = new int[capacity];
            pairs = new int[capacity];
            degrees = new float[capacity];
            fixedPulls = new float[capacity];
            sides = new float[capacity];
            freePulls = new float[capacity];
        }
    }

    /** Joins a tile's clusters to the earlier ones nearby, so each pair is visited once. */
    private void addTile(Clusters clusters, Band band, int column, int row) {
        int tile = row * band.columns() + column;
        int firstAbove = row == 0 ? 0 : clusters.firstOf(band.firstNear(column, row - 1));
        int endAbove = row == 0 ? 0 : clusters.firstOf(band.endNear(column, row - 1));
        int firstLeft = clusters.firstOf(band.firstNear(column, row));
        float tilesPerCell = 1f / band.side();
        for (int a = clusters.firstOf(tile); a < clusters.firstOf(tile + 1); a++) {
            points[a] = BilateralKernel.point(
                    clusters.meanColour(a, 0),
                    clusters.meanColour(a, 1),
                    clusters.meanColour(a, 2),
                    column + clusters.meanPosition(a, 0) * tilesPerCell,
                    row + clusters.meanPosition(a, 1) * tilesPerCell);
            labels[a] = clusters.label(a);
            pairs[a] = Math.max(labels[a], clusters.rival(a)) << 8 | Math.min(labels[a], clusters.rival(a));
            int above = listReached(points[a], firstAbove, endAbove, 0);
            join(a, clusters.isFree(a), listReached(points[a], firstLeft, a, above));
        }
    }

    private int listReached(long point, int from, int to, int listed) {
        int count = listed;
        for (int b = from; b < to; b++) {
            reached[count] = b;
            count += BilateralKernel.reaches(point, points[b]);
        }
        return count;
    }

    private void join(int a, boolean free, int reachedCount) {
        int pair = pairs[a];
        int solvedWith = free ? pair : -1;
        float weight = weights[a];
        float degree = weight;
        float fixedPull = 0;
        for (int i = 0; i < reachedCount; i++) {
            int b = reached[i];
            float kernel = BilateralKernel.between(points[a], points[b]);
            degree += kernel * weights[b];
            degrees[b] += kernel * weight;
            if (pairs[b] == solvedWith) {
                lp.addEdge(a, b, kernel * weights[b] * weight);
            } else {
                fixedPull += kernel * weights[b] * side(pair, labels[b]);
                fixedPulls[b] += kernel * weight * side(pairs[b], labels[a]);
            }
        }
        degrees[a] = degree;
        fixedPulls[a] = fixedPull;
    }

    /** The side of a class in a pair; 0 if it is neither of the two, or both. Without a branch. */
    private static int side(int pair, int label) {
        int isHigher = (((pair >> 8) ^ label) - 1) >>> 31;
        int isLower = (((pair & 255) ^ label) - 1) >>> 31;
        return isHigher - isLower;
    }

    /**
     * Runs PROX-LP from the network's labels, and returns the number of steps.
     *
     * @param kernelWeight the log odds that a cell gains if all its neighbours have one class
     */
    int solve(Clusters clusters, float kernelWeight, BooleanSupplier hasTime) {
        float lpWeight = LP_WEIGHT * kernelWeight;
        for (int a = 0; a < clusters.count(); a++) {
            int side = side(pairs[a], labels[a]);
            float cost = -side * clusters.logOdds(a) - lpWeight * fixedPulls[a] / degrees[a];
            lp.setNode(a, weights[a] * degrees[a] / lpWeight, cost, Math.max(0, side));
        }
        int steps = lp.solve(PROXIMAL_STEP, MAX_STEPS, hasTime);
        for (int a = 0; a < clusters.count(); a++) {
            sides[a] = 2 * lp.value(a) - 1;
            freePulls[a] = weights[a] * weights[a] * sides[a];
        }
        lp.addNeighbours(sides, freePulls);
        return steps;
    }

    /**
     * After {@link #solve}: 1 if all of a free cluster's neighbours have its rival class, and -1 if all have its own.
     */
    float supportForRival(int cluster) {
        float pull = fixedPulls[cluster] + freePulls[cluster] / weights[cluster];
        return -side(pairs[cluster], labels[cluster]) * pull / degrees[cluster];
    }
}
