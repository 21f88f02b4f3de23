package dev.saccade.engine.internal.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.BeliefFilter;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.model.ModelInfo;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class WindowSearchTest {
    private static final Size WORKING = new Size(480, 360);
    private static final Size GRID = WORKING.half();
    private static final int FIFTH = WORKING.area() / 5;

    private static ModelInfo.Builder model() {
        return ModelInfo.builder("test", List.of("one", "two"));
    }

    /** A posterior with this variance everywhere, where a full-resolution observation has 1. */
    private static Posterior posterior(float variance) {
        BeliefFilter filter = new BeliefFilter(GRID, 0);
        long[] cells = new long[GRID.area()];
        Arrays.fill(cells, PackedCell.entry(0, PackedCell.CERTAIN, 0));
        return filter.fuse(filter.reset(Belief.empty(GRID)), new Observation(Box.of(GRID), cells, variance, false));
    }

    private static boolean contains(Box box, int x, int y) {
        return x >= box.left() && x < box.right() && y >= box.top() && y < box.bottom();
    }

    private static CellValue only(Box box) {
        return (x, y) -> contains(box, x, y) ? 1 : 0;
    }

    @Property(tries = 40, seed = "5")
    void aSmallTargetAnywhereGetsAFullResolutionWindowWithinTheBudget(
            @ForAll @IntRange(max = 220) int left,
            @ForAll @IntRange(max = 160) int top,
            @ForAll @IntRange(min = 20_000, max = 80_000) int pixels) {
        WindowSearch search = new WindowSearch(model().inputMultiple(32).build(), WORKING);
        Probe probe = search.best(pixels, only(new Box(left, top, 20, 20)), posterior(2));
        assertThat(contains(probe.box(), left, top) && contains(probe.box(), left + 19, top + 19))
                .isTrue();
        assertThat(probe.variance()).isOne();
        assertThat(probe.pixels()).isLessThanOrEqualTo(pixels);
        assertThat(List.of(probe.input().width(), probe.input().height()))
                .allMatch(side -> side % 32 == 0 && side >= 96);
        assertThat(probe.box().right()).isLessThanOrEqualTo(GRID.width());
        assertThat(probe.box().bottom()).isLessThanOrEqualTo(GRID.height());
    }

    @Test
    void aWindowTakesTheShapeOfItsTarget() {
        WindowSearch search = new WindowSearch(model().build(), WORKING);
        Box wide =
                search.best(FIFTH, only(new Box(50, 80, 130, 24)), posterior(2)).box();
        Box tall =
                search.best(FIFTH, only(new Box(80, 20, 24, 130)), posterior(2)).box();
        assertThat(wide.width()).isGreaterThan(2 * wide.height());
        assertThat(tall.height()).isGreaterThan(2 * tall.width());
    }

    @Test
    void ofTwoDistantTargetsTheMoreValuableWins() {
        WindowSearch search = new WindowSearch(model().build(), WORKING);
        CellValue first = only(new Box(10, 10, 20, 20));
        CellValue second = only(new Box(210, 150, 20, 20));
        Probe probe = search.best(FIFTH, (x, y) -> first.at(x, y) + 2 * second.at(x, y), posterior(2));
        assertThat(contains(probe.box(), 220, 160)).isTrue();
        assertThat(contains(probe.box(), 20, 20)).isFalse();
    }

    @Test
    void withNothingToPreferOrABudgetForEverythingTheWholeFrameIsTaken() {
        WindowSearch search = new WindowSearch(model().build(), WORKING);
        Probe scaled = search.best(FIFTH, (x, y) -> 0, posterior(2));
        assertThat(scaled.box()).isEqualTo(Box.of(GRID));
        assertThat(scaled.pixels()).isBetween(FIFTH * 4 / 5, FIFTH);
        assertThat(scaled.variance()).isCloseTo((float) WORKING.area() / scaled.pixels(), within(0.01f));
        assertThat(search.best(WORKING.area(), only(new Box(0, 0, 9, 9)), posterior(2)))
                .isEqualTo(new Probe(Box.of(GRID), WORKING, 1));
    }

    @Test
    void aFixedSizeModelGetsOnlyItsOwnSize() {
        Size fixed = new Size(129, 129);
        WindowSearch search = new WindowSearch(model().fixedInput(fixed).build(), WORKING);
        Probe probe = search.best(search.minPixels(), only(new Box(100, 100, 20, 20)), posterior(2));
        assertThat(probe.input()).isEqualTo(fixed);
        assertThat(contains(probe.box(), 110, 110)).isTrue();
        assertThat(probe.box().width()).isLessThan(GRID.width() / 2);
    }
}
