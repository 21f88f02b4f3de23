package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;

/**
 * Resamples a belief at the centres of its cells, which removes the subpixel offsets. The result depends on the belief
 * alone, so a belief that has not changed gives the same mask again. A workspace for one grid.
 */
final class PosteriorSampler {
    private final Size size;
    private final CellBlender blender = new CellBlender();

    PosteriorSampler(Size size) {
        this.size = size;
    }

    /** Overwrites the cells of {@code posterior} that lie in a box. */
    void sample(Belief belief, Box box, long[] posterior) {
        long[] cells = belief.cells();
        byte[] offsetX = belief.subpixelOffsetX();
        byte[] offsetY = belief.subpixelOffsetY();
        int scale = CellBlender.UNIT / Belief.OFFSET_UNIT;
        for (int y = box.top(); y < box.bottom(); y++) {
            for (int x = box.left(), at = y * size.width() + x; x < box.right(); x++, at++) {
                posterior[at] =
                        (offsetX[at] | offsetY[at]) == 0 || PackedCell.probability(cells[at], 0) == PackedCell.CERTAIN
                                ? cells[at]
                                : blender.sample(
                                        cells,
                                        size.width(),
                                        size.height(),
                                        x * CellBlender.UNIT + scale * offsetX[at],
                                        y * CellBlender.UNIT + scale * offsetY[at]);
            }
        }
    }
}
