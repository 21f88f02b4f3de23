package dev.saccade.engine.internal.motion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A coloured square crosses a textured wall that stands still. */
class MotionEstimatorTest {
    private static final Size GRID = new Size(240, 180);

    private static boolean inSquare(int x, int y, int left, int side) {
        return x >= left && x < left + side && y >= 70 && y < 70 + side;
    }

    private static byte[][] frame(int left, int side) {
        byte[][] lab = new byte[3][GRID.area()];
        for (int at = 0; at < GRID.area(); at++) {
            int x = at % 240;
            int y = at / 240;
            boolean inside = inSquare(x, y, left, side);
            double along = inside ? x - left + 500 : x;
            lab[0][at] = (byte) (int) (120
                    + 25 * Math.sin(along / 3 + Math.sin(y / 7.0))
                    + 25 * Math.sin(y / 4.0 + 2 * Math.sin(along / 13)));
            lab[1][at] = (byte) (inside ? 150 : 128);
            lab[2][at] = (byte) 128;
        }
        return lab;
    }

    /** The overlap with the square of the cells that the last motion says came from it. */
    private static double overlap(int side, boolean atEdges, boolean hasTime, int... lefts) {
        MotionEstimator estimator = new MotionEstimator(GRID);
        PreviousFrame last = PreviousFrame.black(GRID);
        Motion motion = null;
        estimator.rememberWithoutMotion(last, frame(lefts[0], side));
        for (int i = 1; i < lefts.length; i++) {
            motion = estimator
                    .estimate(last, frame(lefts[i], side), ChangedTiles.all(GRID), (x, y) -> atEdges, () -> hasTime)
                    .orElseThrow();
            estimator.remember(last, frame(lefts[i], side), motion);
        }
        double both = 0;
        double either = 0;
        for (int at = 0; at < GRID.area(); at++) {
            int origin = motion.flow().origin(at % 240, at / 240);
            boolean carried = origin >= 0 && inSquare(origin % 240, origin / 240, lefts[lefts.length - 2], side);
            boolean truly = inSquare(at % 240, at / 240, lefts[lefts.length - 1], side);
            both += carried && truly ? 1 : 0;
            either += carried || truly ? 1 : 0;
        }
        return both / either;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anObjectLeavesNoTrailOnTheGroundThatItUncovers(boolean hasTime) {
        assertThat(overlap(30, false, hasTime, 60, 66)).isLessThan(0.9);
        assertThat(overlap(30, true, hasTime, 60, 66)).isGreaterThan(0.97);
    }

    @Test
    void anObjectThatSpeedsUpIsFollowedFromItsLastVelocity() {
        assertThat(overlap(24, true, false, 35, 47)).isLessThan(0.6);
        assertThat(overlap(24, true, false, 5, 7, 11, 17, 25, 35, 47)).isGreaterThan(0.9);
    }

    private static Motion estimateChanges(MotionEstimator estimator, byte[][] before, byte[][] now, boolean hasTime) {
        PreviousFrame last = PreviousFrame.black(GRID);
        estimator.rememberWithoutMotion(last, before);
        return estimator
                .estimate(last, now, new ChangeDetector(GRID).detect(before, now), (x, y) -> true, () -> hasTime)
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyChangedTilesMoveWhateverTheWorkspaceSawBefore(boolean hasTime) {
        MotionEstimator reused = new MotionEstimator(GRID);
        estimateChanges(reused, frame(20, 100), frame(24, 100), hasTime);
        Motion motion = estimateChanges(reused, frame(60, 30), frame(63, 30), hasTime);
        Motion fresh = estimateChanges(new MotionEstimator(GRID), frame(60, 30), frame(63, 30), hasTime);

        assertThat(motion.flow().x()).isEqualTo(fresh.flow().x());
        assertThat(motion.flow().y()).isEqualTo(fresh.flow().y());
        assertThat(motion.changed().fraction()).isBetween(0.02f, 0.06f);
        assertThat(motion.flow().origin(78, 85)).isEqualTo(85 * 240 + 75);
        for (int at = 0; at < GRID.area(); at++) {
            if (!motion.changed().contains(at % 240, at / 240)) {
                assertThat(Math.abs(motion.flow().x()[at])
                                + Math.abs(motion.flow().y()[at]))
                        .isZero();
            }
        }
    }
}
