package dev.saccade.engine.internal.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.model.ModelInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ProbeSearchTest {
    private static final Size WORKING = new Size(480, 360);
    private static final Size GRID = WORKING.half();
    /** The camera has a pixel for each cell, so a probe's region is also its cells. */
    private static final Grid CELLS = new Grid(GRID, WORKING, 2);

    private static final int FIFTH = WORKING.area() / 5;
    private static final float PRICE = 0.02f;

    private static ModelInfo.Builder model() {
        return ModelInfo.builder("test", List.of("one", "two"));
    }

    private static boolean contains(Box box, int x, int y) {
        return x >= box.left() && x < box.right() && y >= box.top() && y < box.bottom();
    }

    /** Cells in the boxes are unsure, and have four times an observation's variance. All others are known. */
    private static ExpectedChange unsureIn(Box... boxes) {
        Belief belief = Belief.empty(GRID);
        for (int at = 0; at < GRID.area(); at++) {
            int x = at % GRID.width();
            int y = at / GRID.width();
            boolean unsure = Arrays.stream(boxes).anyMatch(box -> contains(box, x, y));
            belief.cells().set(at, PackedCell.of(0, 0.6f, 1, unsure ? 0.4f : 0, 0, 0));
            belief.variance()[at] = (byte) (unsure ? 4 * Belief.VARIANCE_UNIT : 0);
        }
        ExpectedChange expected = new ExpectedChange(GRID);
        expected.measure(
                new BeliefFilter(CELLS).posteriorOf(belief), ChangedTiles.all(GRID), ExpectedChange.Context.NONE);
        return expected;
    }

    private static Optional<Probe> find(ModelInfo.Builder model, ExpectedChange expected, int pixels, float price) {
        return new ProbeSearch(new ProbeGeometry(model.build(), CELLS), expected.tiles()).find(expected, pixels, price);
    }

    private static Probe best(int pixels, Box... targets) {
        return find(model(), unsureIn(targets), pixels, PRICE).orElseThrow();
    }

    @Property(tries = 40, seed = "5")
    void aSmallTargetAnywhereGetsASmallWindowAtFullResolution(
            @ForAll @IntRange(max = 220) int left,
            @ForAll @IntRange(max = 160) int top,
            @ForAll @IntRange(min = 20_000, max = 172_800) int pixels) {
        Probe probe = find(model().inputMultiple(32), unsureIn(new Box(left, top, 20, 20)), pixels, PRICE)
                .orElseThrow();
        assertThat(contains(probe.region(), left, top) && contains(probe.region(), left + 19, top + 19))
                .isTrue();
        assertThat(CELLS.varianceOf(probe)).isOne();
        assertThat(probe.pixels()).isLessThanOrEqualTo(128 * 128);
        assertThat(List.of(probe.input().width(), probe.input().height()))
                .allMatch(side -> side % 32 == 0 && side >= 96);
        assertThat(probe.region().right()).isLessThanOrEqualTo(GRID.width());
        assertThat(probe.region().bottom()).isLessThanOrEqualTo(GRID.height());
    }

    @Test
    void aModelThatNeedsMoreContextGetsAWiderMargin() {
        Box window = find(model().contextPixels(96), unsureIn(new Box(100, 80, 24, 24)), WORKING.area(), PRICE)
                .orElseThrow()
                .region();
        assertThat(contains(window, 100 - 20, 80 - 20) && contains(window, 124 + 19, 104 + 19))
                .isTrue();
    }

    @Test
    void aWindowTakesTheShapeOfItsTarget() {
        Box wide = best(FIFTH, new Box(50, 80, 130, 24)).region();
        Box tall = best(FIFTH, new Box(80, 20, 24, 130)).region();
        assertThat(wide.width()).isGreaterThan(2 * wide.height());
        assertThat(tall.height()).isGreaterThan(2 * tall.width());
    }

    @Test
    void distantTargetsAreTakenOneByOneAndTheLargerFirst() {
        ExpectedChange expected = unsureIn(new Box(10, 10, 20, 20), new Box(200, 140, 30, 30));
        Box first = find(model(), expected, WORKING.area(), PRICE).orElseThrow().region();
        assertThat(List.of(contains(first, 220, 160), contains(first, 20, 20))).containsExactly(true, false);
        expected.discard(first);
        Box second =
                find(model(), expected, WORKING.area(), PRICE).orElseThrow().region();
        assertThat(List.of(contains(second, 220, 160), contains(second, 20, 20)))
                .containsExactly(false, true);
        expected.discard(second);
        assertThat(find(model(), expected, WORKING.area(), PRICE)).isEmpty();
    }

    @Test
    void aProbeIsMadeOnlyBelowSomePrice() {
        ExpectedChange expected = unsureIn(new Box(100, 100, 20, 20));
        assertThat(find(model(), expected, FIFTH, 0.1f)).isPresent();
        assertThat(find(model(), expected, FIFTH, 1)).isEmpty();
        assertThat(find(model(), unsureIn(), FIFTH, 1e-6f)).isEmpty();
    }

    @Test
    void doubtEverywhereGetsTheWholeFrame() {
        assertThat(best(WORKING.area(), Box.of(GRID))).isEqualTo(new Probe(Box.of(GRID), WORKING));
        assertThat(best(FIFTH, Box.of(GRID)).pixels()).isBetween(FIFTH * 4 / 5, FIFTH);
    }

    @Test
    void theExpectedChangeIsTheChanceOfAWrongLabelTimesTheGain() {
        // A quarter of the frame is wrong with a chance of 0.4, and the gain is 4 / (4 + 1).
        assertThat(unsureIn(new Box(0, 0, 120, 90)).within(Box.of(GRID), 1))
                .isCloseTo(0.25f * 0.4f * 0.8f, within(0.003f));
    }

    @Test
    void aFixedSizeModelGetsOnlyItsOwnSize() {
        Size fixed = new Size(129, 129);
        Probe probe = find(model().fixedInput(fixed), unsureIn(new Box(100, 100, 20, 20)), fixed.area(), PRICE)
                .orElseThrow();
        assertThat(probe.input()).isEqualTo(fixed);
        assertThat(contains(probe.region(), 110, 110)).isTrue();
        assertThat(probe.region().width()).isLessThan(GRID.width() / 2);
    }
}
