package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyImage;
import java.util.Arrays;

/**
 * Draws label images of one size. Of the engine's own probabilities it keeps a copy, and redraws only where the next
 * ones differ, whichever camera they are from. A workspace for one thread.
 */
public final class LabelRenderer {
    private final GreyImage labels;
    private LabelUpsampler upsampler;
    /** The packed cells that {@code labels} shows; empty if it shows something else. */
    private long[] drawn = new long[0];
    /** For each row of the grid: the first column that differs from {@code drawn}, and the one after the last. */
    private int[] starts = new int[0];

    private int[] ends = new int[0];

    /** Prepares to draw at {@code size}, usually from {@code grid}. */
    public LabelRenderer(Size grid, Size size) {
        labels = new GreyImage(size, new byte[size.area()]);
        upsampler = new LabelUpsampler(grid, size);
    }

    /** Each pixel's best class. The image is for reading only, because the next call updates it. */
    public GreyImage draw(ScoreGrid scores) {
        Size grid = scores.size();
        if (!upsampler.grid().equals(grid)) {
            upsampler = new LabelUpsampler(grid, labels.size());
            drawn = new long[0];
        }
        if (scores instanceof CellScoreGrid own && drawn.length > 0) {
            for (int y = 0; y < grid.height(); y++) {
                takeChanges(own.cells(), y, grid.width());
            }
            upsampler.redraw(scores, starts, ends, labels.pixels());
        } else {
            upsampler.draw(scores, labels.pixels());
            drawn = scores instanceof CellScoreGrid own ? Arrays.copyOf(own.cells(), grid.area()) : new long[0];
            starts = new int[grid.height()];
            ends = new int[grid.height()];
        }
        return labels;
    }

    /**
     * Finds the span of a row that differs from what was drawn, and copies it. An empty span is from the width to 0.
     */
    private void takeChanges(long[] cells, int y, int width) {
        int row = y * width;
        int start = Arrays.mismatch(cells, row, row + width, drawn, row, row + width);
        if (start < 0) {
            starts[y] = width;
            ends[y] = 0;
            return;
        }
        int end = width;
        while (cells[row + end - 1] == drawn[row + end - 1]) {
            end--;
        }
        System.arraycopy(cells, row + start, drawn, row + start, end - start);
        starts[y] = start;
        ends[y] = end;
    }
}
