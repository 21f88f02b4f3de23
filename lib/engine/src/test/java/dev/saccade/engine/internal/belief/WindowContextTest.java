package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.ChangedTiles;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A car has just appeared in the middle of a road that the whole frame has shown, and a window looks at it. */
class WindowContextTest {
    private static final Size GRID = new Size(160, 120);
    private static final Box WINDOW = new Box(40, 20, 80, 80);
    private static final int ROAD = 3;
    private static final int CAR = 8;
    private static final int BUILDING = 1;

    private static int distance(int x, int y) {
        return Math.max(Math.abs(x - 80), Math.abs(y - 60));
    }

    /** The labels, after fusion, at these distances to the right of the car's centre. The car ends at 8. */
    private static int[] labelsAfter(int stillVariance, boolean late, IntBinaryOperator seen, int... distances) {
        Belief belief = Belief.empty(GRID);
        byte[][] lab = new byte[3][GRID.area()];
        for (int at = 0; at < GRID.area(); at++) {
            int distance = distance(at % 160, at / 160);
            belief.cells().set(at, PackedCell.entry(ROAD, PackedCell.CERTAIN, 0));
            belief.variance()[at] = (byte) (distance < 14 ? 100 : stillVariance);
            lab[0][at] = (byte) (distance < 8 ? 100 : 0);
        }
        ChangedTiles changed = new ChangeDetector(GRID).detect(new byte[3][GRID.area()], lab);
        Grid grid = Observations.gridOf(GRID);
        BeliefFilter filter = new BeliefFilter(grid);
        Observation window = Observations.of(grid, WINDOW, 1, false, seen);
        Posterior fused = filter.update(
                        filter.posteriorOf(belief),
                        window,
                        late ? Optional.of(new AccumulatedFlow(GRID, 0, changed)) : Optional.empty(),
                        changed)
                .posterior();
        return Arrays.stream(distances)
                .map(distance -> fused.cells().label(60 * 160 + 80 + distance))
                .toArray();
    }

    /** The road was seen at full resolution, or coarsely; and the window's answer comes at once, or late. */
    @ParameterizedTest
    @CsvSource({"16, false", "100, false", "16, true", "100, true"})
    void aRoadThatTheWindowTakesForABuildingLeavesNoHalo(int variance, boolean late) {
        assertThat(labelsAfter(variance, late, (x, y) -> distance(x, y) < 8 ? CAR : BUILDING, 0, 10, 25))
                .containsExactly(CAR, ROAD, ROAD);
    }

    @Test
    void aNewClassThatLiesOnlyWhereThePictureChangedIsTaken() {
        assertThat(labelsAfter(
                        16,
                        false,
                        (x, y) -> distance(x, y) < 8 ? CAR : distance(x, y) < 12 ? BUILDING : ROAD,
                        0,
                        10,
                        25))
                .containsExactly(CAR, BUILDING, ROAD);
    }
}
