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
    /** Lambda. Weak kernels do not oscillate, so the step can be long. */
    private static final float PROXIMAL_STEP = 1;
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
    /** For each candidate, its kernel sum over the candidates of the same label. */
    private final float[] kernelSums;

    private final byte[] rounded;
    private final byte[] best;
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
        kernelSums = new float[capacity * slots];
        rounded = new byte[capacity];
        best = new byte[capacity];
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
     * Takes proximal steps, and keeps the best rounded labelling, the start's included.
     *
     * @param mayGoOn asked before every pass of the filter but the first
     * @return the passes made
     */
    public int solve(float weight, int mostSteps, BooleanSupplier mayGoOn) {
        if (free == 0) {
            return 0;
        }
        lattice.buildTagged(features, pixels, firstPoint, labelOf, weight);
        Planes.argmax(y, free, best);
        double least = foldAndScoreStart();
        solver.restart(free);
        for (int step = 0; step < mostSteps && (step == 0 || mayGoOn.getAsBoolean()); step++) {
            solver.step(this::conditionalGradient, free, PROXIMAL_STEP, PASSES_PER_STEP, mayGoOn);
            Planes.argmax(y, free, rounded);
            float[] values = table.clear(lattice, 1);
            splat(rounded, values, 0);
            double energy = energy(rounded, table.blur(lattice), 0);
            if (energy < least) {
                least = energy;
                System.arraycopy(rounded, 0, best, 0, free);
            }
        }
        return solver.passes();
    }

    /** The slot that a free pixel takes in the best labelling. Pixels count in the order they were added. */
    public int slotOf(int pixel) {
        return best[pixel];
    }

    /** One blur serves three columns: the candidates, the fixed pixels and the starting labels. */
    private double foldAndScoreStart() {
        int candidates = firstPoint[free];
        float[] values = table.clear(lattice, 3);
        int width = table.width();
        for (int point = 0; point < points; point++) {
            lattice.splat(point, 1, values, width, point < candidates ? 0 : 1);
        }
        splat(best, values, 2);
        if (mass.length < lattice.rows()) {
            mass = new float[2 * lattice.rows()];
        }
        for (int vertex = 0; vertex < lattice.rows(); vertex++) {
            mass[vertex] = values[vertex * width];
        }
        float[] blurred = table.blur(lattice);
        lattice.keepFirst(candidates);
        for (int a = 0; a < free; a++) {
            for (int point = firstPoint[a], slot = 0; point < firstPoint[a + 1]; point++, slot++) {
                kernelSums[point] = lattice.slice(point, blurred, width, 0);
                phi[slot][a] -= kernelSums[point] + 2 * lattice.slice(point, blurred, width, 1);
            }
        }
        return energy(best, blurred, 2);
    }

    private void splat(byte[] slots, float[] values, int column) {
        for (int a = 0; a < free; a++) {
            lattice.splat(firstPoint[a] + slots[a], 1, values, table.width(), column);
        }
    }

    /** The energy, less a constant, of the labelling that was splatted and blurred in a column. */
    private double energy(byte[] slots, float[] blurred, int column) {
        double energy = 0;
        for (int a = 0; a < free; a++) {
            int point = firstPoint[a] + slots[a];
            energy += phi[slots[a]][a] + kernelSums[point] - lattice.slice(point, blurred, table.width(), column);
        }
        return energy;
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
