package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BinaryCrfTest {
    private static final int NODES = 8;

    /** With two labels the LP is tight, so its rounding comes close to the best of all labellings. */
    @Property(tries = 100, seed = "6")
    void approachesTheOptimumOfATinyProblem(@ForAll long seed) {
        Random random = new Random(seed);
        float[] masses = AllPairs.random(random, 1, NODES, 2)[0];
        float[] costs = AllPairs.random(random, 1, NODES, 4)[0];
        float[][] weights = AllPairs.random(random, NODES, NODES, 0.4f);
        BinaryCrf crf = new BinaryCrf();
        crf.clear(NODES);
        for (int a = 0; a < NODES; a++) {
            masses[a] += 0.5f;
            costs[a] -= 2;
            crf.setNode(a, masses[a], costs[a], 0);
            for (int b = 0; b < a; b++) {
                crf.addEdge(a, b, weights[a][b]);
            }
        }
        double optimum = IntStream.range(0, 1 << NODES)
                .mapToDouble(code -> energy(masses, costs, weights, a -> (code >> a) & 1))
                .min()
                .orElseThrow();

        assertThat(crf.solve(0.05f, 300, () -> true)).isEqualTo(300);

        assertThat(energy(masses, costs, weights, a -> Math.round(crf.value(a))))
                .isCloseTo(optimum, within(0.05));
    }

    private static double energy(float[] masses, float[] costs, float[][] weights, IntToDoubleFunction y) {
        double sum = 0;
        for (int a = 0; a < NODES; a++) {
            sum += masses[a] * costs[a] * y.applyAsDouble(a);
            for (int b = 0; b < a; b++) {
                sum += weights[a][b] * Math.abs(y.applyAsDouble(a) - y.applyAsDouble(b));
            }
        }
        return sum;
    }

    @Test
    void aHeavyNodeTurnsALightOneUnlessTimeIsUp() {
        BinaryCrf crf = new BinaryCrf();
        crf.clear(2);
        crf.setNode(0, 10, -1, 1);
        crf.setNode(1, 1, 1, 0);
        crf.addEdge(0, 1, 3);

        assertThat(crf.solve(0.3f, 5, () -> false)).isZero();
        assertThat(crf.value(1)).isZero();

        crf.solve(0.3f, 5, () -> true);
        assertThat(crf.value(0)).isOne();
        assertThat(crf.value(1)).isGreaterThan(0.9f);
    }
}
