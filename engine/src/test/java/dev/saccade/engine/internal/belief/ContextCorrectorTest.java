package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.ChangeDetector;
import dev.saccade.engine.internal.motion.ChangedTiles;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A car has just appeared in the middle of a road that the whole frame has shown, and a window looks at it. */
class ContextCorrectorTest {
    private static final Size GRID = new Size(160, 120);
    private static final Box WINDOW = new Box(40, 20, 80, 80);
    private static final int ROAD = 3;
    private static final int CAR = 8;
    private static final int BUILDING = 1;

    private static int distance(int x, int y) {
        return Math.max(Math.abs(x - 80), Math.abs(y - 60));
    }

    /** The labels, after fusion, at these distances to the right of the car's centre. The car ends at 8. */
    private static int[] labelsAfter(int stillVariance, IntBinaryOperator seen, int... distances) {
        Belief belief = Belief.empty(GRID);
        byte[][] lab = new byte[3][GRID.area()];
        for (int at = 0; at < GRID.area(); at++) {
            int distance = distance(at % 160, at / 160);
            belief.cells()[at] = PackedCell.entry(ROAD, PackedCell.CERTAIN, 0);
            belief.variance()[at] = (byte) (distance < 14 ? 100 : stillVariance);
            lab[0][at] = (byte) (distance < 8 ? 100 : 0);
        }
        ChangedTiles changed = new ChangeDetector(GRID).detect(new byte[3][GRID.area()], lab);
        long[] cells = new long[WINDOW.size().area()];
        Arrays.setAll(
                cells, at -> PackedCell.entry(seen.applyAsInt(40 + at % 80, 20 + at / 80), PackedCell.CERTAIN, 0));
        BeliefFilter filter = new BeliefFilter(GRID, 8);
        Posterior fused = filter.fuse(filter.posteriorOf(belief), new Observation(WINDOW, cells, 1, false), changed);
        return Arrays.stream(distances)
                .map(distance -> PackedCell.label(fused.cells()[60 * 160 + 80 + distance], 0))
                .toArray();
    }

    /** The road was seen at full resolution, or coarsely. */
    @ParameterizedTest
    @ValueSource(ints = {16, 100})
    void aRoadThatTheWindowTakesForABuildingLeavesNoHalo(int variance) {
        assertThat(labelsAfter(variance, (x, y) -> distance(x, y) < 8 ? CAR : BUILDING, 0, 10, 25))
                .containsExactly(CAR, ROAD, ROAD);
    }

    @Test
    void aNewClassThatLiesOnlyWhereThePictureChangedIsTaken() {
        assertThat(labelsAfter(
                        16, (x, y) -> distance(x, y) < 8 ? CAR : distance(x, y) < 12 ? BUILDING : ROAD, 0, 10, 25))
                .containsExactly(CAR, BUILDING, ROAD);
    }
}
