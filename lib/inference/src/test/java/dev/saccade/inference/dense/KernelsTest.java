package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Compares the SIMD loops with the plain ones, on lengths that do not fill a vector. */
class KernelsTest {
    private final Kernels plain = new ScalarKernels();

    @Property(tries = 100, seed = "7")
    void projectionAndSoftmaxAgree(
            @ForAll long seed,
            @ForAll @IntRange(min = 1, max = 70) int points,
            @ForAll @IntRange(min = 1, max = 22) int labels) {
        assertThat(Kernels.CHOSEN).isNotInstanceOf(ScalarKernels.class);
        Random random = new Random(seed);
        float[][] c = AllPairs.random(random, labels, points, 1);
        float[][] u = AllPairs.random(random, labels, points, random.nextBoolean() ? 1 : 1e6f);
        float[][] phi = AllPairs.random(random, labels, points, 2);
        float[][] expected = Planes.zerosLike(c);
        float[][] actual = Planes.zerosLike(c);

        plain.project(c, 0.3f, u, phi, expected, points);
        Kernels.CHOSEN.project(c, 0.3f, u, phi, actual, points);
        assertThat(actual).isDeepEqualTo(expected);
        assertThat(Arrays.stream(actual).mapToDouble(plane -> plane[0]).sum()).isCloseTo(1, within(1e-5));

        plain.softmax(u, phi, expected, points);
        Kernels.CHOSEN.softmax(u, phi, actual, points);
        for (int i = 0; i < labels; i++) {
            assertThat(actual[i]).containsExactly(expected[i], within(1e-6f));
        }

        double[][] sums = new double[2][2];
        plain.gap(c[0], phi[0], actual[0], points, sums[0]);
        Kernels.CHOSEN.gap(c[0], phi[0], actual[0], points, sums[1]);
        assertThat(sums[1]).containsExactly(sums[0], within(1e-6 * points));
    }

    @Property(tries = 30, seed = "8")
    void splatBlurAndSliceAgree(@ForAll long seed, @ForAll @IntRange(min = 1, max = 20) int values) {
        Random random = new Random(seed);
        Lattice lattice = new Lattice(5).build(AllPairs.random(random, 5, 37, 3), 37, 1);
        int width = Kernels.CHOSEN.rowWidth(values);
        float[] tile = AllPairs.random(random, 1, 37 * width, 1)[0];
        int[] neighbours = random.ints(2L * lattice.rows(), 0, lattice.rows()).toArray();
        List<float[]> results = Stream.of(plain, Kernels.CHOSEN)
                .map(kernels -> {
                    float[] table = new float[lattice.rows() * width];
                    float[] blurred = new float[table.length];
                    float[] out = new float[tile.length];
                    kernels.splat(lattice, 0, 37, tile, table, width);
                    kernels.blur(table, blurred, neighbours, lattice.rows() - 1, width);
                    kernels.slice(lattice, 0, 37, blurred, 0.7f, out, width);
                    return out;
                })
                .toList();
        assertThat(results.get(1)).isEqualTo(results.get(0));
    }
}
