package dev.saccade.inference.dense;

import java.util.Arrays;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The loops of {@link ScalarKernels} on the Vector API. */
final class VectorKernels implements Kernels {
    /**
     * At most eight lanes: rows are short, and wider vectors would be mostly padding. One species serves every
     * loop, because Java 17 stops compiling vector stores to SIMD once it has seen two.
     */
    private static final VectorSpecies<Float> LANES =
            FloatVector.SPECIES_PREFERRED.length() > 8 ? FloatVector.SPECIES_256 : FloatVector.SPECIES_PREFERRED;

    /**
     * A cast that costs nothing. Without it the compiler learns the class of a vector that is loaded, or that a loop
     * updates, from its profile, and if it has none yet, as on a busy machine, allocates an object in every step for ever.
     */
    private static FloatVector exact(FloatVector vector) {
        return (FloatVector) LANES.vectorType().cast(vector);
    }

    private static FloatVector load(float[] values, int at) {
        return exact(FloatVector.fromArray(LANES, values, at));
    }

    @Override
    public int rowWidth(int values) {
        return LANES.loopBound(values + LANES.length() - 1);
    }

    @Override
    public void blur(float[] in, float[] out, int[] neighbours, int rows, int width) {
        // Rows of one vector are the usual case, and the loop runs faster where the compiler sees a constant width.
        if (width == LANES.length()) {
            blurRows(in, out, neighbours, rows, LANES.length());
        } else {
            blurRows(in, out, neighbours, rows, width);
        }
    }

    private static void blurRows(float[] in, float[] out, int[] neighbours, int rows, int width) {
        for (int i = 0; i < width; i += LANES.length()) {
            for (int row = 1; row <= rows; row++) {
                load(in, neighbours[2 * row] * width + i)
                        .add(load(in, neighbours[2 * row + 1] * width + i))
                        .mul(0.5f)
                        .add(load(in, row * width + i))
                        .intoArray(out, row * width + i);
            }
        }
    }

    @Override
    public void splat(Lattice lattice, int first, int count, float[] tile, float[] table, int width) {
        int corners = lattice.corners();
        int[] vertexOf = lattice.vertexOf();
        float[] shares = lattice.shares();
        for (int i = 0; i < width; i += LANES.length()) {
            for (int point = 0, at = first * corners; point < count; point++) {
                FloatVector value = load(tile, point * width + i);
                for (int corner = 0; corner < corners; corner++, at++) {
                    int row = vertexOf[at] * width + i;
                    value.mul(shares[at]).add(load(table, row)).intoArray(table, row);
                }
            }
        }
    }

    @Override
    public void slice(Lattice lattice, int first, int count, float[] table, float gain, float[] tile, int width) {
        int corners = lattice.corners();
        int[] vertexOf = lattice.vertexOf();
        float[] shares = lattice.shares();
        for (int i = 0; i < width; i += LANES.length()) {
            for (int point = 0, at = first * corners; point < count; point++) {
                FloatVector sum = load(tile, point * width + i);
                for (int corner = 0; corner < corners; corner++, at++) {
                    sum = exact(sum).add(load(table, vertexOf[at] * width + i).mul(gain * shares[at]));
                }
                exact(sum).intoArray(tile, point * width + i);
            }
        }
    }

    @Override
    public void project(float[][] c, float step, float[][] u, float[][] phi, float[][] z, int points) {
        int bound = LANES.loopBound(points);
        float[] threshold = new float[LANES.length()];
        for (int a = 0; a < bound; a += LANES.length()) {
            shiftedToZero(c, step, u, phi, z, a);
            Arrays.fill(threshold, -1);
            boolean rose = true;
            for (int round = 0; rose && round < z.length; round++) {
                rose = raise(z, a, threshold);
            }
            for (float[] plane : z) {
                FloatVector value = load(plane, a).sub(load(threshold, 0));
                value.blend(0f, value.lt(0f)).intoArray(plane, a);
            }
        }
        ScalarKernels.project(c, step, u, phi, z, bound, points);
    }

    // Small methods that pass no vectors: Java 17 boxes them when a method outgrows its inlining budget.
    private static void shiftedToZero(float[][] c, float step, float[][] u, float[][] phi, float[][] z, int a) {
        FloatVector top = FloatVector.broadcast(LANES, -Float.MAX_VALUE);
        for (int i = 0; i < z.length; i++) {
            FloatVector value = load(u[i], a).sub(load(phi[i], a)).mul(step).add(load(c[i], a));
            value.intoArray(z[i], a);
            top = exact(top).max(value);
        }
        for (float[] plane : z) {
            load(plane, a).sub(exact(top)).intoArray(plane, a);
        }
    }

    private static boolean raise(float[][] z, int a, float[] threshold) {
        FloatVector old = load(threshold, 0);
        FloatVector zero = FloatVector.zero(LANES);
        FloatVector sum = FloatVector.broadcast(LANES, -1f);
        FloatVector count = zero;
        for (float[] plane : z) {
            FloatVector value = load(plane, a);
            VectorMask<Float> above = old.lt(value);
            sum = exact(sum).add(zero.blend(value, above));
            count = exact(count).add(zero.blend(1f, above));
        }
        FloatVector next = exact(sum).div(exact(count));
        old.max(next).intoArray(threshold, 0);
        return old.lt(next).anyTrue();
    }

    @Override
    public void softmax(float[][] u, float[][] phi, float[][] y, int points) {
        int bound = LANES.loopBound(points);
        for (int a = 0; a < bound; a += LANES.length()) {
            shiftedToZero(u, phi, y, a);
            exponentiate(y, a);
        }
        ScalarKernels.softmax(u, phi, y, bound, points);
    }

    private static void shiftedToZero(float[][] u, float[][] phi, float[][] y, int a) {
        FloatVector top = FloatVector.broadcast(LANES, -Float.MAX_VALUE);
        for (int i = 0; i < y.length; i++) {
            FloatVector value = load(u[i], a).sub(load(phi[i], a));
            value.intoArray(y[i], a);
            top = exact(top).max(value);
        }
        for (float[] plane : y) {
            load(plane, a).sub(exact(top)).max(ScalarKernels.LEAST_EXPONENT).intoArray(plane, a);
        }
    }

    private static void exponentiate(float[][] y, int a) {
        FloatVector sum = FloatVector.zero(LANES);
        for (float[] plane : y) {
            FloatVector value = load(plane, a).lanewise(VectorOperators.EXP);
            value.intoArray(plane, a);
            sum = exact(sum).add(value);
        }
        FloatVector inverse = FloatVector.broadcast(LANES, 1f).div(exact(sum));
        for (float[] plane : y) {
            load(plane, a).mul(inverse).intoArray(plane, a);
        }
    }

    @Override
    public void gap(float[] u, float[] s, float[] z, int points, double[] sums) {
        int bound = LANES.loopBound(points);
        FloatVector gap = FloatVector.zero(LANES);
        FloatVector squares = gap;
        for (int a = 0; a < bound; a += LANES.length()) {
            FloatVector difference = load(u, a).sub(load(s, a));
            gap = exact(gap).add(difference.mul(load(z, a)));
            squares = exact(squares).add(difference.mul(difference));
        }
        sums[0] += exact(gap).reduceLanes(VectorOperators.ADD);
        sums[1] += exact(squares).reduceLanes(VectorOperators.ADD);
        ScalarKernels.gap(u, s, z, bound, points, sums);
    }
}
