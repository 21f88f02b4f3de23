package dev.saccade.inference.dense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DenseCrfTest {
    private static final int SIDE = 32;
    private static final int LABELS = 4;
    private static final List<GaussianKernel> KERNELS =
            List.of(GaussianKernel.spatial(1.5, 0.1), GaussianKernel.bilateral(5, 10, 0.05));

    private final byte[] colours = new byte[3 * SIDE * SIDE];
    private final byte[] truth = new byte[SIDE * SIDE];
    private final float[] costs = new float[SIDE * SIDE * LABELS];

    /** Two halves of different colour, with one unary in five pointing at random. */
    @BeforeEach
    void makeNoisyHalves() {
        Random random = new Random(1);
        Arrays.fill(costs, 1);
        for (int a = 0; a < truth.length; a++) {
            truth[a] = (byte) (a % SIDE < 13 ? 1 : 3);
            colours[3 * a] = (byte) (60 * truth[a] + random.nextInt(5));
            costs[a * LABELS + (random.nextInt(5) == 0 ? random.nextInt(LABELS) : truth[a])] = 0;
        }
    }

    private DenseCrf crf(List<GaussianKernel> kernels) {
        return new DenseCrf(SIDE, SIDE, colours, costs, kernels);
    }

    @ParameterizedTest
    @EnumSource(names = {"DC_NEG", "SG_LP", "PROX_LP", "PROX_LP_ACC"})
    void removesTheNoise(Solver solver) {
        assertThat(crf(KERNELS).solve(solver).labels()).isEqualTo(truth);
    }

    @ParameterizedTest
    @EnumSource(names = {"MF", "MF_CONVERGED"})
    void meanFieldRemovesTheNoiseWithWeightsForNormalisedKernels(Solver solver) {
        Solution solution = crf(List.of(GaussianKernel.bilateral(5, 10, 5))).solve(solver);
        assertThat(solution.labels()).isEqualTo(truth);
        assertThat(solution.stop())
                .isEqualTo(solver == Solver.MF ? Solution.Stop.ITERATION_CAP : Solution.Stop.CONVERGED);
    }

    /** The convex relaxation weakens with every label, so it is tried on two. */
    @Test
    void theConvexQpRemovesTheNoiseBetweenTwoLabels() {
        float[] two = new float[2 * truth.length];
        for (int at = 0; at < two.length; at++) {
            two[at] = costs[2 * at + 1];
        }
        byte[] labels =
                new DenseCrf(SIDE, SIDE, colours, two, KERNELS).solve(Solver.QP).labels();
        assertThat(IntStream.range(0, truth.length)).allMatch(a -> 2 * labels[a] + 1 == truth[a]);
    }

    @ParameterizedTest
    @EnumSource
    void anyStartGivesTheSameAnswerHere(SolveOptions.Start start) {
        assertThat(crf(KERNELS)
                        .solve(new SolveOptions(Solver.PROX_LP, start, Duration.ofDays(1), 10, false), System::nanoTime)
                        .labels())
                .isEqualTo(truth);
    }

    @ParameterizedTest
    @EnumSource
    void aTimeLimitGivesTheLabellingInHand(Solver solver) {
        AtomicLong clock = new AtomicLong();
        Solution solution = crf(KERNELS)
                .solve(
                        new SolveOptions(solver, SolveOptions.Start.UNARIES, Duration.ofNanos(1), 8, false),
                        clock::incrementAndGet);
        assertThat(solution.stop()).isEqualTo(Solution.Stop.TIME_LIMIT);
        assertThat(IntStream.range(0, truth.length)
                        .filter(a -> solution.labels()[a] == truth[a])
                        .count())
                .isGreaterThan(800);
    }

    @ParameterizedTest
    @EnumSource
    void theAcceleratedSolverTakesAnyStartAndTracesItsSteps(SolveOptions.Start start) {
        Solution solution = crf(KERNELS)
                .solve(new SolveOptions(Solver.PROX_LP_ACC, start, Duration.ofDays(1), 8, true), System::nanoTime);
        assertThat(solution.labels()).isEqualTo(truth);
        assertThat(solution.stop()).isEqualTo(Solution.Stop.CONVERGED);
        assertThat(solution.trace().get(solution.trace().size() - 1).energy()).isEqualTo(solution.energy());
    }

    @Test
    void theAcceleratedSolverKeepsAPoleThatItsSampleMisses() {
        for (int column = 20; column < 24; column++) {
            makeNoisyHalves();
            for (int a = column; a < truth.length; a += SIDE) {
                truth[a] = 2;
                colours[3 * a] = 0;
                Arrays.fill(costs, a * LABELS, (a + 1) * LABELS, 4);
                costs[a * LABELS + 2] = 0;
            }
            assertThat(crf(List.of(GaussianKernel.bilateral(5, 10, 0.05)))
                            .solve(Solver.PROX_LP_ACC)
                            .labels())
                    .isEqualTo(truth);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1, 9", "9, 1", "5, 6", "31, 33"})
    void theAcceleratedSolverNearlyMatchesThePlainOneAtAnySize(int width, int height) {
        DenseCrf crf = new DenseCrf(
                width,
                height,
                colours,
                Arrays.copyOf(costs, width * height * LABELS),
                List.of(GaussianKernel.bilateral(5, 10, 0.05)));
        assertThat(crf.solve(Solver.PROX_LP_ACC).energy())
                .isLessThanOrEqualTo(1.1 * crf.solve(Solver.PROX_LP).energy());
    }

    @Test
    void theEnergyIsNearTheSumOverAllPairs() {
        Solution unaries = crf(List.of(GaussianKernel.spatial(2, 1)))
                .solve(
                        new SolveOptions(Solver.PROX_LP, SolveOptions.Start.UNARIES, Duration.ZERO, 8, false),
                        System::nanoTime);
        float[][] features = new float[2][truth.length];
        for (int a = 0; a < truth.length; a++) {
            features[0][a] = a % SIDE / 2f;
            features[1][a] = (a - a % SIDE) / (2f * SIDE);
        }
        assertThat(unaries.energy())
                .isCloseTo(
                        AllPairs.of(features, 1).energy(new float[LABELS][truth.length], a -> unaries.labels()[a]),
                        withinPercentage(4));
    }

    @Test
    void anInfiniteCostRulesALabelOut() {
        costs[1] = Float.POSITIVE_INFINITY;
        assertThat(crf(KERNELS).solve(Solver.PROX_LP).labels()[0]).isNotEqualTo((byte) 1);
    }

    @Test
    void badInputIsNamed() {
        assertThatThrownBy(() -> GaussianKernel.spatial(3, -1)).hasMessageContaining("negative");
        assertThatThrownBy(() -> GaussianKernel.bilateral(3, 0, 1)).hasMessageContaining("deviation");
        costs[(2 * SIDE + 5) * LABELS + 1] = Float.NaN;
        assertThatThrownBy(() -> crf(KERNELS)).hasMessage("the cost of label 1 at row 2, column 5 is NaN");
    }
}
