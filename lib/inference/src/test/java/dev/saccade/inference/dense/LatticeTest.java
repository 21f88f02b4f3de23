package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LatticeTest {
    private static final int POINTS = 600;

    /**
     * The lattice's kernel is not quite a Gaussian, and loses mass at a cloud's rim, the more so in more dimensions.
     */
    private static double bound(int dimensions) {
        return dimensions == 5 ? 0.25 : 0.08;
    }

    @Provide
    Arbitrary<Integer> dimensions() {
        return Arbitraries.of(2, 5);
    }

    @Test
    void theBuildRunsThePathThatItMeansTo() {
        assertThat(Kernels.CHOSEN instanceof ScalarKernels).isEqualTo(Boolean.getBoolean("saccade.test.scalar"));
    }

    @Property(tries = 15, seed = "3")
    void thePlainFilterIsNearTheSumOverAllPairs(@ForAll long seed, @ForAll("dimensions") int dimensions) {
        Random random = new Random(seed);
        float[][] features = AllPairs.random(random, dimensions, POINTS, 4);
        float[][] y = AllPairs.random(random, 11, POINTS, 1);
        double[][] kernel = AllPairs.of(features, 2).kernel();
        float[][] filtered = Planes.zerosLike(y);

        new PlainFilter(List.of(new Lattice(dimensions).build(features, POINTS, 2)), POINTS).apply(y, filtered);

        for (int i = 0; i < y.length; i++) {
            float[] exact = new float[POINTS];
            for (int a = 0; a < POINTS; a++) {
                for (int b = 0; b < POINTS; b++) {
                    exact[a] += (float) (kernel[a][b] * y[i][b]);
                }
            }
            assertThat(AllPairs.error(filtered[i], exact)).isLessThan(bound(dimensions));
        }
    }

    @Property(tries = 15, seed = "4")
    void theOrderedFilterIsNearTheExactOrdering(@ForAll long seed, @ForAll("dimensions") int dimensions) {
        Random random = new Random(seed);
        float[][] features = AllPairs.random(random, dimensions, POINTS, 4);
        float[][] z = AllPairs.random(random, 1, POINTS, 1);
        float[][] exact = Planes.zerosLike(z);
        AllPairs.of(features, 1).conditionalGradient(z, exact);
        float[][] s = Planes.zerosLike(z);

        new LatticeCoupling(List.of(new Lattice(dimensions).build(features, POINTS, 1)), POINTS, 20)
                .conditionalGradient(z, s);

        // Twenty levels misplace a point by a fortieth of the range, on top of the lattice's own error.
        assertThat(AllPairs.error(s[0], exact[0])).isLessThan(bound(dimensions) + 0.07);
    }

    @Property(tries = 20, seed = "5")
    void weightsAreBarycentricAndAReusedLatticeEqualsAFreshOne(
            @ForAll long seed, @ForAll("dimensions") int dimensions) {
        Random random = new Random(seed);
        float[][] features = AllPairs.random(random, dimensions, POINTS, 300);
        // Black pixels lie exactly on vertices, where every comparison ties.
        Arrays.stream(features).forEach(plane -> plane[7] = 0);
        Lattice fresh = new Lattice(dimensions).build(features, POINTS, 1);
        Lattice reused = new Lattice(dimensions)
                .build(AllPairs.random(random, dimensions, 3000, 50), 3000, 5)
                .build(features, POINTS, 1);

        assertThat(new PlainFilter(List.of(reused), POINTS).rowSums())
                .isEqualTo(new PlainFilter(List.of(fresh), POINTS).rowSums());
        for (int a = 0; a < POINTS; a++) {
            DoubleSummaryStatistics weights = IntStream.range(a * fresh.corners(), (a + 1) * fresh.corners())
                    .mapToDouble(at -> fresh.shares()[at])
                    .summaryStatistics();
            assertThat(weights.getSum()).isCloseTo(1, within(1e-4));
            assertThat(weights.getMin()).isGreaterThan(-1e-4);
        }
    }
}
