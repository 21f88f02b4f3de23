package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ProxLpTest {
    private static final int POINTS = 7;

    /**
     * With two labels the LP is tight, so its rounding is the optimum; with more, it is within the relaxation's factor
     * of 2.
     */
    @Property(tries = 100, seed = "6")
    void reachesTheOptimumOfATinyProblem(@ForAll long seed, @ForAll @IntRange(min = 2, max = 3) int labels) {
        Random random = new Random(seed);
        AllPairs pairs = AllPairs.of(AllPairs.random(random, 2, POINTS, 3), 0.4);
        float[][] phi = AllPairs.random(random, labels, POINTS, 3);
        double optimum = IntStream.range(0, (int) Math.pow(labels, POINTS))
                .mapToDouble(code -> pairs.energy(phi, a -> code / (int) Math.pow(labels, a) % labels))
                .min()
                .orElseThrow();

        ProxLp solver = new ProxLp(phi, Planes.oneHot(new byte[POINTS], labels));
        byte[] rounded = new byte[POINTS];
        double best = Double.MAX_VALUE;
        for (int step = 0; step < 100; step++) {
            solver.step(pairs, POINTS, 0.3f, 10, () -> true);
            Planes.argmax(solver.estimate(), POINTS, rounded);
            best = Math.min(best, pairs.energy(phi, a -> rounded[a]));
        }

        assertThat(best).isCloseTo(optimum, within(labels == 2 ? 1e-4 : 0.02 * optimum));
    }
}
