package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * PROX-LP on a CRF of two labels whose edges are listed, for problems so small that a list beats a lattice.
 *
 * <p>Each node has a value {@code y} from 0 to 1, its share of the second label. The LP minimises the sum of {@code
 * mass * cost * y} over nodes and of {@code weight * |y[a] - y[b]|} over edges. A node may stand for many pixels: its
 * mass also weighs the proximal term, so large and small nodes move at the same rate. The departures from the slides
 * are those of {@link ProxLp}. It uses no SIMD, so its results are the same on every JVM.
 *
 * <p>An instance is a workspace for one thread: {@link #clear}, add the edges, set every node, {@link #solve}.
 */
public final class BinaryCrf {
    /** The slides' H: values that fall in one of this many levels count as equal. */
    private static final int LEVELS = 8;

    private float[] mass = new float[0];
    private float[] cost = new float[0];
    private float[] y = new float[0];
    /** The values a step ago; during a step, its centre. */
    private float[] previous = new float[0];
    /** The slides' {@code A alpha}, for each unit of mass. */
    private float[] u = new float[0];
    /** The values that the dual implies. */
    private float[] z = new float[0];
    /** The conditional gradient. */
    private float[] s = new float[0];

    private int[] level = new int[0];
    private int nodes;

    /** The two nodes of each edge, one after the other. */
    private int[] ends = new int[0];

    private float[] weights = new float[0];
    private int edges;

    /** Starts a problem of this many nodes and no edges. */
    public void clear(int nodeCount) {
        nodes = nodeCount;
        edges = 0;
        if (y.length < nodes) {
            int capacity = nodes + nodes / 2;
            mass = new float[capacity];
            cost = new float[capacity];
            y = new float[capacity];
            previous = new float[capacity];
            u = new float[capacity];
            z = new float[capacity];
            s = new float[capacity];
            level = new int[capacity];
        }
    }

    /**
     * Describes a node.
     *
     * @param nodeMass above 0
     * @param secondLabelCost what the second label costs more than the first, for each unit of mass
     * @param start its value before the first step
     */
    public void setNode(int node, float nodeMass, float secondLabelCost, float start) {
        mass[node] = nodeMass;
        cost[node] = secondLabelCost;
        y[node] = start;
    }

    /** Joins two nodes by an edge, which costs its weight if their labels differ. */
    public void addEdge(int a, int b, float weight) {
        if (edges == weights.length) {
            weights = Arrays.copyOf(weights, 2 * edges + 1024);
            ends = Arrays.copyOf(ends, 2 * weights.length);
        }
        ends[2 * edges] = a;
        ends[2 * edges + 1] = b;
        weights[edges++] = weight;
    }

    /**
     * Takes proximal steps, each with one conditional-gradient step on its dual.
     *
     * @param lambda the paper's: the size of a proximal step
     * @param hasTime asked before each step
     * @return the number of steps taken
     */
    public int solve(float lambda, int maxSteps, BooleanSupplier hasTime) {
        Arrays.fill(u, 0, nodes, 0);
        System.arraycopy(y, 0, previous, 0, nodes);
        int step = 0;
        for (; step < maxSteps && hasTime.getAsBoolean(); step++) {
            extrapolate(step / (step + 3f), lambda);
            conditionalGradient();
            advance(optimalStepSize(lambda), lambda);
        }
        return step;
    }

    /** A node's share of the second label. */
    public float value(int node) {
        return y[node];
    }

    /**
     * Adds to each node's entry of {@code sums} the total, over its edges, of the weight times the other node's entry.
     */
    public void addNeighbours(float[] values, float[] sums) {
        for (int edge = 0; edge < edges; edge++) {
            int a = ends[2 * edge];
            int b = ends[2 * edge + 1];
            sums[a] += weights[edge] * values[b];
            sums[b] += weights[edge] * values[a];
        }
    }

    private void extrapolate(float momentum, float lambda) {
        for (int a = 0; a < nodes; a++) {
            previous[a] = y[a] + momentum * (y[a] - previous[a]);
            z[a] = project(previous[a] + lambda * (u[a] - cost[a]));
        }
        for (int a = 0; a < nodes; a++) {
            level[a] = (int) (z[a] * (LEVELS - 1) + 0.5f);
        }
    }

    /** Each edge pulls its lower node up and its higher node down, with all its weight. */
    private void conditionalGradient() {
        Arrays.fill(s, 0, nodes, 0);
        for (int edge = 0; edge < edges; edge++) {
            int a = ends[2 * edge];
            int b = ends[2 * edge + 1];
            float pull = weights[edge] * Integer.signum(level[b] - level[a]);
            s[a] += pull;
            s[b] -= pull;
        }
        for (int a = 0; a < nodes; a++) {
            s[a] /= mass[a];
        }
    }

    private float optimalStepSize(float lambda) {
        float gap = 0;
        float squares = 0;
        for (int a = 0; a < nodes; a++) {
            float difference = u[a] - s[a];
            gap += mass[a] * difference * z[a];
            squares += mass[a] * difference * difference;
        }
        return gap > 0 ? Math.min(1, gap / (lambda * squares)) : 0;
    }

    private void advance(float stepSize, float lambda) {
        for (int a = 0; a < nodes; a++) {
            u[a] += stepSize * (s[a] - u[a]);
            float next = project(previous[a] + lambda * (u[a] - cost[a]));
            previous[a] = y[a];
            y[a] = next;
        }
    }

    /** With two labels, the projection onto the simplex is a clamp. */
    private static float project(float value) {
        return Math.max(0, Math.min(1, value));
    }
}
