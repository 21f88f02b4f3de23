package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * PROX-LP on some of an image's pixels, each with a few candidate labels, under one kernel on position and brightness.
 *
 * <p>Every pair of a pixel and a candidate is one point of a lattice that keeps labels apart, so a pass costs
 * the same for any number of labels. A pixel that lacks a label holds it at 0, and a fixed pixel holds its own at
 * 1. The LP is linear in the edges to both, and they fold into the unaries exactly.
 *
 * <p>An instance is a workspace for one thread: {@link #clear}, add the free pixels, add the fixed ones, {@link
 * #solve}.
 */
public final class SparseCrf {
    /** The cost of a slot that holds no candidate. */
    private static final float UNUSED = 1e6f;

    /** Two passes and four levels gave the masks of many more, on CamVid train and generated streets. */
    private static final int PASSES_PER_STEP = 2;

    private static final int LEVELS = 4;

    private final Lattice lattice = new Lattice(3);
    private final OrderedFilter filter = new OrderedFilter(LEVELS);
    private final Table table = new Table();
    private final float[][] features;
    private final int[] firstPoint;
    private final byte[] labelOf;
    private final float[][] phi;
    private final float[][] y;
    private final ProxLp solver;
    private final float[] flatZ;
    private final float[] flatS;

    private float[] mass = new float[0];
    private int free;
    private int pixels;
    private int points;

    /** Makes room for this many pixels, free and fixed together, with up to {@code slots} candidates each. */
    public SparseCrf(int capacity, int slots) {
        features = new float[3][capacity];
        firstPoint = new int[capacity + 1];
        labelOf = new byte[capacity * slots];
        phi = new float[slots][capacity];
        y = new float[slots][capacity];
        solver = new ProxLp(phi, y);
        flatZ = new float[capacity * slots];
        flatS = new float[capacity * slots];
    }

    /** Empties the problem. */
    public void clear() {
        free = 0;
        pixels = 0;
        points = 0;
    }

    /** Adds a free pixel, whose candidates follow. Position and brightness are in the kernel's deviations. */
    public void addFree(float column, float row, float brightness) {
        if (pixels != free) {
            throw new IllegalStateException("free pixels come before fixed ones");
        }
        for (int slot = 0; slot < phi.length; slot++) {
            phi[slot][free] = UNUSED;
            y[slot][free] = 0;
        }
        free++;
        addPixel(column, row, brightness);
    }

    /** Gives the last free pixel a candidate in its next slot. A pixel's starting shares should sum to 1. */
    public void addCandidate(int label, float cost, float startingShare) {
        int slot = points - firstPoint[free - 1];
        phi[slot][free - 1] = cost;
        y[slot][free - 1] = startingShare;
        addPoint(label);
    }

    /** Adds a pixel that keeps its label and pulls on the free ones. */
    public void addFixed(float column, float row, float brightness, int label) {
        addPixel(column, row, brightness);
        addPoint(label);
    }

    private void addPixel(float column, float row, float brightness) {
        features[0][pixels] = column;
        features[1][pixels] = row;
        features[2][pixels] = brightness;
        firstPoint[++pixels] = points;
    }

    private void addPoint(int label) {
        labelOf[points++] = (byte) label;
        firstPoint[pixels] = points;
    }

    /**
     * Takes proximal steps from the starting shares.
     *
     * @param proximalStep the paper's lambda, which bounds how far a step moves the shares
     * @param mayGoOn asked before every pass of the filter but the first
     * @return the passes made
     */
    public int solve(float weight, float proximalStep, int mostSteps, BooleanSupplier mayGoOn) {
        if (free == 0) {
            return 0;
        }
        lattice.buildTagged(features, pixels, firstPoint, labelOf, weight);
        fold();
        solver.restart(free);
        for (int step = 0; step < mostSteps && (step == 0 || mayGoOn.getAsBoolean()); step++) {
            solver.step(this::conditionalGradient, free, proximalStep, PASSES_PER_STEP, mayGoOn);
        }
        return solver.passes();
    }

    /** The share of a free pixel's candidate in the LP's estimate. Pixels count in the order they were added. */
    public float shareOf(int pixel, int slot) {
        return y[slot][pixel];
    }

    /**
     * Moves the edges that are linear in a candidate's share into its unary: once for a free pixel, twice for a fixed.
     */
    private void fold() {
        int candidates = firstPoint[free];
        float[] values = table.clear(lattice, 1);
        int width = table.width();
        for (int point = 0; point < candidates; point++) {
            lattice.splat(point, 1, values, width, 0);
        }
        if (mass.length < lattice.rows()) {
            mass = new float[2 * lattice.rows()];
        }
        for (int vertex = 0; vertex < lattice.rows(); vertex++) {
            mass[vertex] = values[vertex * width];
        }
        for (int point = candidates; point < points; point++) {
            lattice.splat(point, 2, values, width, 0);
        }
        float[] blurred = table.blur(lattice);
        lattice.keepFirst(candidates);
        for (int a = 0; a < free; a++) {
            for (int point = firstPoint[a], slot = 0; point < firstPoint[a + 1]; point++, slot++) {
                phi[slot][a] -= lattice.slice(point, blurred, width, 0);
            }
        }
    }

    private void conditionalGradient(float[][] z, float[][] s) {
        for (int a = 0; a < free; a++) {
            for (int point = firstPoint[a], slot = 0; point < firstPoint[a + 1]; point++, slot++) {
                flatZ[point] = z[slot][a];
            }
        }
        Arrays.fill(flatS, 0, lattice.points(), 0);
        filter.order(flatZ, lattice.points());
        filter.addTo(flatS, lattice, mass);
        for (int slot = 0; slot < s.length; slot++) {
            for (int a = 0; a < free; a++) {
                int point = firstPoint[a] + slot;
                s[slot][a] = point < firstPoint[a + 1] ? flatS[point] : 0;
            }
        }
    }
}
