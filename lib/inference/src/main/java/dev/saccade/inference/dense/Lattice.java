package dev.saccade.inference.dense;

import java.util.Arrays;

/**
 * The permutohedral lattice of Adams, Baek and Davis (2010) for one Gaussian kernel: where each point splats,
 * and how vertices blur.
 *
 * <p>A table has a row for each vertex. Vertices count from 1; row 0 stays zero and stands for a missing
 * neighbour. One departure: the gain makes a full lattice sum to the true Gaussian's mass, where the usual
 * constant leaves it 12 to 30% short.
 */
final class Lattice {
    private final int corners;
    private final Simplices simplices;
    private final VertexIndex index;
    private final int[][] neighbours;
    private final long[] keys;
    private int[] vertexOf = new int[0];
    private float[] shares = new float[0];
    private int points;
    private int vertices;
    private float gain;

    /** Takes 2 dimensions, for position, or 5, with colour. */
    Lattice(int dimensions) {
        if (dimensions != 2 && dimensions != 5) {
            throw new IllegalArgumentException("no lattice of " + dimensions + " dimensions");
        }
        corners = dimensions + 1;
        simplices = new Simplices(dimensions);
        index = new VertexIndex();
        neighbours = new int[corners][0];
        keys = new long[Simplices.BATCH * corners];
    }

    /** Rebuilds the lattice on planar features, which are in standard deviations. */
    Lattice build(float[][] features, int count, float weight) {
        index.clear();
        reserve(count);
        for (int first = 0; first < count; first += Simplices.BATCH) {
            int batch = Math.min(Simplices.BATCH, count - first);
            simplices.load(features, first, batch);
            simplices.corners(batch, keys, shares, first * corners);
            index.addAll(keys, batch * corners, vertexOf, first * corners);
        }
        return link(weight);
    }

    private void reserve(int count) {
        points = count;
        if (vertexOf.length < count * corners) {
            vertexOf = new int[Math.max(count * corners, vertexOf.length * 3 / 2)];
            shares = new float[vertexOf.length];
        }
    }

    private Lattice link(float weight) {
        vertices = index.size();
        for (int axis = 0; axis < corners; axis++) {
            if (neighbours[axis].length < 2 * rows()) {
                neighbours[axis] = new int[3 * rows()];
            }
            int[] pairs = neighbours[axis];
            Arrays.fill(pairs, 0, 2 * rows(), 0);
            long step = simplices.axisStep(axis);
            for (int vertex = 1; vertex <= vertices; vertex++) {
                int next = index.find(index.key(vertex) + step);
                pairs[2 * vertex + 1] = next;
                pairs[2 * next] = vertex;
            }
        }

        int d = corners - 1;
        double volumePerVertex = StrictMath.pow(corners, d - 0.5) / StrictMath.pow(Simplices.stretch(d), d);
        gain = (float) (weight * StrictMath.pow(2 * Math.PI, d / 2.0) / (volumePerVertex * (1 << corners)));
        return this;
    }

    /** The kernel times a factor, on some of the points, numbered in the order given, and on their vertices alone. */
    Lattice select(int[] chosen, float weightFactor) {
        Lattice part = new Lattice(corners - 1);
        part.reserve(chosen.length);
        int[] renumbered = new int[rows()];
        for (int a = 0, to = 0; a < chosen.length; a++) {
            for (int from = chosen[a] * corners, end = from + corners; from < end; from++, to++) {
                int vertex = vertexOf[from];
                if (renumbered[vertex] == 0) {
                    renumbered[vertex] = ++part.vertices;
                }
                part.vertexOf[to] = renumbered[vertex];
                part.shares[to] = shares[from];
            }
        }
        for (int axis = 0; axis < corners; axis++) {
            int[] pairs = new int[2 * part.rows()];
            for (int at = 2; at < 2 * rows(); at++) {
                pairs[2 * renumbered[at / 2] + at % 2] = renumbered[neighbours[axis][at]];
            }
            part.neighbours[axis] = pairs;
        }
        part.gain = gain * weightFactor;
        return part;
    }

    /** The kernel with each pair's entry multiplied by both points' factors. */
    Lattice scaled(float[] factors) {
        Lattice view = new Lattice(corners - 1);
        view.reserve(points);
        view.vertices = vertices;
        view.gain = gain;
        System.arraycopy(neighbours, 0, view.neighbours, 0, corners);
        for (int a = 0, at = 0; a < points; a++) {
            for (int corner = 0; corner < corners; corner++, at++) {
                view.vertexOf[at] = vertexOf[at];
                view.shares[at] = shares[at] * factors[a];
            }
        }
        return view;
    }

    /** Adds {@code amount} at a point to one column of a table. */
    void splat(int point, float amount, float[] table, int width, int column) {
        // Three corners at a time and no loop: a loop this short spends longer starting than running.
        splatThree(point * corners, amount, table, width, column);
        if (corners == 6) {
            splatThree(point * corners + 3, amount, table, width, column);
        }
    }

    private void splatThree(int at, float amount, float[] table, int width, int column) {
        table[vertexOf[at] * width + column] += amount * shares[at];
        table[vertexOf[at + 1] * width + column] += amount * shares[at + 1];
        table[vertexOf[at + 2] * width + column] += amount * shares[at + 2];
    }

    /** Reads one column of a blurred table at a point. */
    float slice(int point, float[] table, int width, int column) {
        float sum = sliceThree(point * corners, table, width, column);
        if (corners == 6) {
            sum += sliceThree(point * corners + 3, table, width, column);
        }
        return gain * sum;
    }

    private float sliceThree(int at, float[] table, int width, int column) {
        return shares[at] * table[vertexOf[at] * width + column]
                + shares[at + 1] * table[vertexOf[at + 1] * width + column]
                + shares[at + 2] * table[vertexOf[at + 2] * width + column];
    }

    /** Blurs along each axis in turn, overwriting both tables, and returns the one that has the result. */
    float[] blur(float[] table, float[] spare, int width) {
        Arrays.fill(spare, 0, width, 0);
        float[] in = table;
        float[] out = spare;
        for (int[] pairs : neighbours) {
            Kernels.CHOSEN.blur(in, out, pairs, vertices, width);
            float[] blurred = out;
            out = in;
            in = blurred;
        }
        return in;
    }

    int rows() {
        return vertices + 1;
    }

    int points() {
        return points;
    }

    int corners() {
        return corners;
    }

    float gain() {
        return gain;
    }

    /** The vertex of each corner of each point, point by point. The lattice owns the array. */
    int[] vertexOf() {
        return vertexOf;
    }

    /** The barycentric weights, laid out as {@link #vertexOf}. */
    float[] shares() {
        return shares;
    }
}
