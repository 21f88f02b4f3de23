package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.MotionEstimator;
import dev.saccade.engine.internal.motion.PreviousFrame;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BeliefFilterTest {
    private static final Size GRID = new Size(64, 48);
    private static final Grid CELLS = Observations.gridOf(GRID);
    private static final int MIDDLE = 24 * 64 + 32;

    private final Belief belief = Belief.empty(GRID);
    private final BeliefFilter filter = new BeliefFilter(CELLS);
    private final MotionEstimator estimator = new MotionEstimator(GRID);
    private Posterior posterior = filter.posteriorOf(belief);

    private static Observation observation(Box box, float variance, IntBinaryOperator classAt) {
        return Observations.of(CELLS, box, variance, false, classAt);
    }

    private Fusion fuse(Observation observation, Optional<AccumulatedFlow> since, ChangedTiles changed) {
        Fusion fusion = filter.update(posterior, observation, since, changed);
        posterior = fusion.posterior();
        return fusion;
    }

    private Fusion fuse(Observation observation) {
        return fuse(observation, Optional.empty(), ChangedTiles.all(GRID));
    }

    private void fuse(Box box, float variance, int label) {
        fuse(observation(box, variance, (x, y) -> label));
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
            filter.predict(belief, motion, 0, 1, sinceProbe);
            posterior = filter.posteriorOf(belief);
        }
    }

    private double probability(int at, int label) {
        return PackedCell.probabilityOf(posterior.cells().get(at), label) / 255.0;
    }

    @Test
    void theFirstObservationIsTakenAsItIs() {
        assertThat(posterior.isEmpty()).isTrue();
        fuse(Box.of(GRID), 4, 7);
        assertThat(IntStream.range(0, GRID.area()).mapToObj(posterior.cells()::get))
                .containsOnly(PackedCell.entry(7, PackedCell.CERTAIN, 0));
        assertThat(posterior.variance()).containsOnly(4 * Belief.VARIANCE_UNIT);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "3, 1", "1, 3", "7, 1"})
    void anObservationIsWeighedByTheKalmanGain(float priorVariance, float variance) {
        fuse(Box.of(GRID), priorVariance, 1);
        fuse(observation(Box.of(GRID), variance, (x, y) -> y * 64 + x == MIDDLE + 1 ? 2 : 1));
        double gain = priorVariance / (priorVariance + variance);
        assertThat(probability(MIDDLE + 1, 2)).isCloseTo(gain, within(0.01));
        assertThat(probability(MIDDLE + 1, 1)).isCloseTo(1 - gain, within(0.01));
        assertThat((double) (posterior.variance()[MIDDLE] & 255))
                .isCloseTo(gain * variance * Belief.VARIANCE_UNIT, within(0.5));
    }

    @Test
    void aWindowCountsLessNearItsOwnEdgeButNotNearTheFrames() {
        fuse(Box.of(GRID), 1.5f, 1);
        fuse(new Box(0, 0, 32, 48), 1, 2);
        int row = 24 * 64;
        assertThat(probability(row, 2)).isCloseTo(0.5, within(0.01));
        assertThat(probability(row + 31 - Observations.CONTEXT, 2)).isCloseTo(0.5, within(0.01));
        assertThat(probability(row + 31, 2)).isLessThan(0.05);
        assertThat(probability(row + 32, 2)).isZero();
    }

    @Test
    void aBeliefThatTheWholeFrameWidelyContradictsIsReplaced() {
        fuse(Box.of(GRID), 1, 1);
        Fusion fusion = fuse(observation(Box.of(GRID), 1, (x, y) -> x < 40 ? 2 : 1));
        assertThat(probability(MIDDLE, 2)).isOne();
        assertThat(fusion.labelChange()).isEqualTo(40 / 64f);
    }

    @Test
    void carryingMovesABoundaryAndRaisesTheVariance() {
        fuse(observation(Box.of(GRID), 1, (x, y) -> x < 20 ? 1 : 2));
        carry(3, 2, Optional.empty());
        assertThat(posterior.cells().label(24 * 64 + 24)).isEqualTo(1);
        assertThat(posterior.cells().label(24 * 64 + 27)).isEqualTo(2);
        assertThat(posterior.variance()[MIDDLE] & 255).isGreaterThan(Belief.VARIANCE_UNIT);
        assertThat(Ages.greatestIn(belief)).isEqualTo(3);
    }

    @Test
    void aLateObservationIsFusedWhereItsContentHasMovedTo() {
        fuse(Box.of(GRID), 15, 0);
        AccumulatedFlow flow = new AccumulatedFlow(GRID, 0, ChangedTiles.all(GRID));
        carry(3, 2, Optional.of(flow));
        fuse(observation(Box.of(GRID), 1, (x, y) -> x < 20 ? 1 : 2), Optional.of(flow), ChangedTiles.all(GRID));
        assertThat(posterior.cells().label(24 * 64 + 24)).isEqualTo(1);
        assertThat(posterior.cells().label(24 * 64 + 27)).isEqualTo(2);
        assertThat(Ages.greatestIn(belief)).isEqualTo(3);
    }

    @Test
    void aCoarseRefreshThatAgreesResetsTheAgeAndLeavesTheVarianceLow() {
        fuse(Box.of(GRID), 1, 1);
        carry(Belief.MAX_AGE, 0, Optional.empty());
        int before = posterior.variance()[MIDDLE] & 255;
        fuse(Observations.of(CELLS, Box.of(GRID), 20, true, (x, y) -> 1));
        assertThat(Ages.greatestIn(belief)).isZero();
        assertThat(posterior.variance()[MIDDLE] & 255).isLessThan(before);
    }

    @ParameterizedTest
    @CsvSource({"20, false, 1, 30", "1, false, 2, 0", "20, true, 2, 0"})
    void ageFallsOnlyWhereOldEvidenceIsOutweighed(float variance, boolean refresh, int label, int age) {
        fuse(Box.of(GRID), 1, 1);
        carry(Belief.MAX_AGE, 0, Optional.empty());
        // So few cells are contradicted that the belief as a whole stays trusted.
        fuse(Observations.of(CELLS, Box.of(GRID), variance, refresh, (x, y) -> y * 64 + x == MIDDLE ? 2 : 1));
        assertThat(posterior.cells().label(MIDDLE)).isEqualTo(label);
        assertThat(Ages.greatestIn(belief)).isEqualTo(age);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCoarseRefreshOfAStillViewCastsDoubtOnAThinObjectButDoesNotEraseIt(boolean late) {
        fuse(observation(Box.of(GRID), 1, (x, y) -> x == 32 ? 2 : 1));
        belief.setAllAges(Belief.MAX_AGE);
        Observation refresh = Observations.of(CELLS, Box.of(GRID), 5, true, (x, y) -> 1);
        fuse(
                refresh,
                late ? Optional.of(new AccumulatedFlow(GRID, 0, new ChangedTiles(GRID))) : Optional.empty(),
                new ChangedTiles(GRID));
        assertThat(probability(MIDDLE, 2)).isGreaterThan(0.7);
        assertThat(posterior.variance()[MIDDLE] & 255).isGreaterThan(4 * Belief.SETTLED_VARIANCE);
        assertThat(posterior.variance()[MIDDLE + 8] & 255).isLessThanOrEqualTo(Belief.SETTLED_VARIANCE);
    }

    @Test
    void aLateObservationIsJudgedByWhatChangedInItsOwnFrameAndNotByARepeatOfIt() {
        fuse(Box.of(GRID), 5, 1);
        AccumulatedFlow since = new AccumulatedFlow(GRID, 0, ChangedTiles.all(GRID));
        fuse(observation(Box.of(GRID), 5, (x, y) -> 1), Optional.of(since), new ChangedTiles(GRID));
        assertThat(posterior.variance()).containsOnly(5 * Belief.VARIANCE_UNIT / 2);
    }

    @Test
    void aWorseLookAtPixelsThatHaveNotChangedLeavesThemAlone() {
        fuse(Box.of(GRID), 1, 1);
        fuse(
                observation(new Box(4, 4, 56, 40), 1, (x, y) -> x == 32 ? 2 : 1),
                Optional.empty(),
                new ChangedTiles(GRID));
        assertThat(probability(MIDDLE, 1)).isOne();
    }

    @Test
    void lookingAgainAtPixelsThatHaveNotChangedDoesNotLowerTheVariance() {
        fuse(Box.of(GRID), 5, 1);
        fuse(observation(Box.of(GRID), 5, (x, y) -> 1), Optional.empty(), new ChangedTiles(GRID));
        assertThat(posterior.variance()).containsOnly(5 * Belief.VARIANCE_UNIT);
    }

    @Test
    void agesStopAtTheirLimitAndAnyOldCellCallsForARefresh() {
        Belief aging = Belief.empty(new Size(7, 3));
        for (int frames = 0; frames < 300; frames++) {
            assertThat(Ages.greatestIn(aging)).isEqualTo(Math.min(255, frames));
            assertThat(aging.isDueForRefresh()).isEqualTo(frames >= Belief.MAX_AGE);
            aging.advanceAge();
            Arrays.fill(aging.age(), 0, 20, (byte) 0);
        }
    }
}
