package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.PackedBytes;
import java.util.function.IntToLongFunction;

/**
 * Resamples a belief at the centres of its cells, which removes the subpixel offsets. The result depends on the belief
 * alone, so a belief that has not changed gives the same mask again. A workspace for one grid.
 */
final class PosteriorSampler {
    private final Size size;
    private final CellBlender blender = new CellBlender();
    /** The columns of one row whose cells are to be resampled. */
    private final int[] columns;

    PosteriorSampler(Size size) {
        this.size = size;
        columns = new int[size.width()];
    }

    /** Overwrites the cells of {@code posterior} that lie in a box. */
    void sample(Belief belief, Box box, CellPlanes posterior) {
        for (int y = box.top(); y < box.bottom(); y++) {
            int first = y * size.width() + box.left();
            posterior.copyFrom(belief.cells(), first, box.width());
            resample(belief, y, listColumns(belief, y, box.left(), box.right()), posterior);
        }
    }

    /** Lists the cells of a run that have an offset and are not certain, and returns their number. */
    private int listColumns(Belief belief, int y, int start, int end) {
        int row = y * size.width();
        int count = 0;
        for (int left = start; left < end; left += Long.BYTES) {
            long offsets = PackedBytes.get(belief.subpixelOffsetX(), row + left)
                    | PackedBytes.get(belief.subpixelOffsetY(), row + left);
            for (long rest = PackedBytes.nonZero(offsets, end - left); rest != 0; rest &= rest - 1) {
                int x = left + PackedBytes.first(rest);
                // Which cells are certain is too irregular for a branch. Each is written, and overwritten if it is.
                columns[count] = x;
                count += Math.min(1, belief.cells().second()[row + x]);
            }
        }
        return count;
    }

    private void resample(Belief belief, int y, int count, CellPlanes posterior) {
        IntToLongFunction cells = belief.cells()::get;
        int scale = CellBlender.UNIT / Belief.OFFSET_UNIT;
        for (int i = 0; i < count; i++) {
            int x = columns[i];
            int at = y * size.width() + x;
            posterior.set(
                    at,
                    blender.sample(
                            cells,
                            size.width(),
                            size.height(),
                            x * CellBlender.UNIT + scale * belief.subpixelOffsetX()[at],
                            y * CellBlender.UNIT + scale * belief.subpixelOffsetY()[at]));
        }
    }
}
