package dev.saccade.engine.internal.geometry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class GridTest {
    private static final Size WORKING = new Size(560, 304);

    @Property(tries = 200, seed = "3")
    void aBoxOfCellsComesBackFromTheCamerasPixels(
            @ForAll @IntRange(min = 280, max = 8000) int width,
            @ForAll @IntRange(max = 279) int left,
            @ForAll @IntRange(max = 151) int top) {
        Grid grid = new Grid(new Size(width, width * 9 / 16), WORKING, 2);
        Box cells = new Box(left, top, (281 - left) / 2, 152 - top);
        assertThat(grid.toCells(grid.toSource(cells))).isEqualTo(cells);
    }

    @Test
    void aFrameWithFewerPixelsThanCellsStillGivesBoxesInsideIt() {
        Grid grid = new Grid(new Size(3, 1), WORKING, 2);
        assertThat(grid.toSource(new Box(270, 140, 10, 12))).isEqualTo(new Box(2, 0, 1, 1));
        assertThat(grid.toCells(Box.of(grid.source()))).isEqualTo(Box.of(grid.size()));
    }

    @Test
    void theVarianceFollowsTheScale() {
        Grid grid = new Grid(new Size(1920, 1080), WORKING, 4);
        assertThat(grid.varianceOf(new Probe(Box.of(grid.source()), WORKING))).isOne();
        assertThat(grid.varianceOf(new Probe(Box.of(grid.source()), WORKING.half())))
                .isEqualTo(4);
    }
}
