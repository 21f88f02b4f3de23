package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.motion.PreviousFrame;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BeliefFilterTest {
    private static final Size GRID = new Size(64, 48);
    private static final int CONTEXT = 8;
    private static final int MIDDLE = 24 * 64 + 32;

    private final Belief belief = Belief.empty(GRID);
    private final BeliefFilter filter = new BeliefFilter(GRID, CONTEXT);
    private final MotionEstimator estimator = new MotionEstimator(GRID);
    private Posterior posterior = filter.posteriorOf(belief);

    /** An observation that is certain of each cell's class. */
    private static Observation observation(Box box, float variance, IntBinaryOperator classAt) {
        long[] cells = new long[box.size().area()];
        Arrays.setAll(
                cells,
                at -> PackedCell.entry(
                        classAt.applyAsInt(box.left() + at % box.width(), box.top() + at / box.width()),
                        PackedCell.CERTAIN,
                        0));
        return new Observation(box, cells, variance, false);
    }

    private void fuse(Box box, float variance, int label) {
        posterior = filter.fuse(posterior, observation(box, variance, (x, y) -> label), ChangedTiles.all(GRID));
    }

    private static byte[][] texture(int shift) {
        byte[][] lab = new byte[3][GRID.area()];
        for (int at = 0; at < GRID.area(); at++) {
            int x = at % 64 - shift;
            int y = at / 64;
            lab[0][at] = (byte) (int) (120 + 40 * Math.sin(x / 4.0 + Math.sin(y / 7.0)) + 40 * Math.sin(y / 4.0));
        }
        return lab;
    }

    /** Carries the belief through frames in which the picture moves right by this many cells. */
    private void carry(int frames, int shift, Optional<AccumulatedFlow> sinceProbe) {
        PreviousFrame previous = PreviousFrame.black(GRID);
        for (int frame = 0; frame < frames; frame++) {
            estimator.rememberWithoutMotion(previous, texture(frame * shift));
            Motion motion = estimator
                    .estimate(
                            previous, texture((frame + 1) * shift), ChangedTiles.all(GRID), (x, y) -> true, () -> false)
                    .orElseThrow();
            belief.advanceAge();
            filter.carry(belief, motion, 0, 0, sinceProbe);
            posterior = filter.posteriorOf(belief);
        }
    }

    private double probability(int at, int label) {
        return PackedCell.probabilityOf(posterior.cells()[at], label) / 255.0;
    }

    @Test
    void theFirstObservationIsTakenAsItIs() {
        assertThat(posterior.isEmpty()).isTrue();
        fuse(Box.of(GRID), 4, 7);
        assertThat(posterior.cells()).containsOnly(PackedCell.entry(7, PackedCell.CERTAIN, 0));
        assertThat(posterior.variance()).containsOnly(4 * Belief.VARIANCE_UNIT);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 1", "1, 3", "7, 1"})
    void anObservationIsWeighedByTheKalmanGain(float priorVariance, float variance) {
        fuse(Box.of(GRID), priorVariance, 1);
        fuse(new Box(4, 4, 56, 40), variance, 2);
        double gain = priorVariance / (priorVariance + variance);
        assertThat(probability(MIDDLE, 2)).isCloseTo(gain, within(0.01));
        assertThat(probability(MIDDLE, 1)).isCloseTo(1 - gain, within(0.01));
        assertThat((double) (posterior.variance()[MIDDLE] & 255))
                .isCloseTo(gain * variance * Belief.VARIANCE_UNIT, within(0.5));
    }

    @Test
    void aWindowCountsLessNearItsOwnEdgeButNotNearTheFrames() {
        fuse(Box.of(GRID), 1, 1);
        fuse(new Box(0, 0, 32, 48), 1, 2);
        int row = 24 * 64;
        assertThat(probability(row, 2)).isCloseTo(0.5, within(0.01));
        assertThat(probability(row + 31 - CONTEXT, 2)).isCloseTo(0.5, within(0.01));
        assertThat(probability(row + 31, 2)).isLessThan(0.05);
        assertThat(probability(row + 32, 2)).isZero();
    }

    @Test
    void aBeliefThatTheWholeFrameWidelyContradictsIsReplaced() {
        fuse(Box.of(GRID), 1, 1);
        posterior =
                filter.fuse(posterior, observation(Box.of(GRID), 1, (x, y) -> x < 40 ? 2 : 1), ChangedTiles.all(GRID));
        assertThat(probability(MIDDLE, 2)).isOne();
        assertThat(posterior.labelChange()).isEqualTo(40 / 64f);
    }

    @Test
    void carryingMovesABoundaryAndRaisesTheVariance() {
        posterior =
                filter.fuse(posterior, observation(Box.of(GRID), 1, (x, y) -> x < 20 ? 1 : 2), ChangedTiles.all(GRID));
        carry(3, 2, Optional.empty());
        assertThat(PackedCell.label(posterior.cells()[24 * 64 + 24], 0)).isEqualTo(1);
        assertThat(PackedCell.label(posterior.cells()[24 * 64 + 27], 0)).isEqualTo(2);
        assertThat(posterior.variance()[MIDDLE] & 255).isGreaterThan(Belief.VARIANCE_UNIT);
        assertThat(belief.maxAge()).isEqualTo(3);
    }

    @Test
    void aLateObservationIsFusedWhereItsContentHasMovedTo() {
        fuse(Box.of(GRID), 15, 0);
        AccumulatedFlow flow = new AccumulatedFlow(GRID);
        flow.restart(texture(0));
        carry(3, 2, Optional.of(flow));
        posterior = filter.fuseLate(
                posterior, new LateObservation(observation(Box.of(GRID), 1, (x, y) -> x < 20 ? 1 : 2), flow));
        assertThat(PackedCell.label(posterior.cells()[24 * 64 + 24], 0)).isEqualTo(1);
        assertThat(PackedCell.label(posterior.cells()[24 * 64 + 27], 0)).isEqualTo(2);
        assertThat(belief.maxAge()).isEqualTo(3);
    }

    @Test
    void aCoarseRefreshThatAgreesResetsTheAgeAndLeavesTheVarianceLow() {
        fuse(Box.of(GRID), 1, 1);
        carry(Belief.MAX_AGE, 0, Optional.empty());
        int before = posterior.variance()[MIDDLE] & 255;
        long[] cells = observation(Box.of(GRID), 20, (x, y) -> 1).cells();
        posterior = filter.fuse(posterior, new Observation(Box.of(GRID), cells, 20, true), ChangedTiles.all(GRID));
        assertThat(belief.maxAge()).isZero();
        assertThat(posterior.variance()[MIDDLE] & 255).isLessThan(before);
    }

    @ParameterizedTest
    @CsvSource({"20, false, 1, 26", "1, false, 2, 0", "20, true, 2, 0"})
    void ageFallsOnlyAsFarAsOldEvidenceIsOutweighed(float variance, boolean refresh, int label, int age) {
        fuse(Box.of(GRID), 1, 1);
        carry(Belief.MAX_AGE, 0, Optional.empty());
        // So few cells are contradicted that the belief as a whole stays trusted.
        long[] cells = observation(Box.of(GRID), variance, (x, y) -> y * 64 + x == MIDDLE ? 2 : 1)
                .cells();
        posterior =
                filter.fuse(posterior, new Observation(Box.of(GRID), cells, variance, refresh), ChangedTiles.all(GRID));
        assertThat(PackedCell.label(posterior.cells()[MIDDLE], 0)).isEqualTo(label);
        assertThat(belief.maxAge()).isEqualTo(age);
    }
}
