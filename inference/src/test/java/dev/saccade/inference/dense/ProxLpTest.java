package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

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

    @Test
    void fixedPixelsPullOnlyTheFreeOnesThatLookLikeThem() {
        SparseCrf crf = new SparseCrf(40, 3);
        for (int round = 0; round < 2; round++) {
            crf.clear();
            for (float brightness : new float[] {0, 20}) {
                crf.addFree(1, 1, brightness);
                crf.addCandidate(200, 0, 0.6f);
                crf.addCandidate(7, 0.4f, 0.4f);
            }
            for (int i = 0; i < 9; i++) {
                crf.addFixed(0.8f + i % 3 * 0.2f, 0.8f + (i - i % 3) / 15f, 0, 7);
            }
            assertThat(crf.solve(0.2f, 1, 2, () -> true)).isPositive();
            assertThat(crf.shareOf(0, 1)).isGreaterThan(0.9f);
            assertThat(crf.shareOf(1, 0)).isGreaterThan(0.7f);
        }
    }

    @Test
    void aSparseSolveThatIsOutOfTimeMakesOnePass() {
        SparseCrf crf = new SparseCrf(4, 2);
        crf.addFree(0, 0, 0);
        crf.addCandidate(0, 1, 0.5f);
        crf.addCandidate(1, 0, 0.5f);
        assertThat(crf.solve(1, 1, 10, () -> false)).isOne();
        assertThat(crf.shareOf(0, 1)).isGreaterThan(0.9f);
    }
}
