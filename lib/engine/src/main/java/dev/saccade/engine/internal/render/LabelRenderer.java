package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.internal.image.LabelRuns;

/**
 * Draws label images of one size. Of the engine's own probabilities it keeps a copy, and redraws only the rows where
 * the next ones differ, whichever camera they are from. A workspace for one thread.
 */
public final class LabelRenderer {
    private final Size size;
    private LabelUpsampler upsampler;
    /** The cells that the upsampler's image shows; empty if it shows something else. */
    private CellPlanes drawn = new CellPlanes(0);

    /** Prepares to draw at {@code size}, usually from {@code grid}. */
    public LabelRenderer(Size grid, Size size) {
        this.size = size;
        upsampler = new LabelUpsampler(grid, size);
    }

    /** Each pixel's best class. The image is for reading only, because the next call updates it. */
    public LabelRuns draw(ScoreGrid scores) {
        Size grid = scores.size();
        if (!upsampler.grid().equals(grid)) {
            upsampler = new LabelUpsampler(grid, size);
            drawn = new CellPlanes(0);
        }
        if (scores instanceof CellScoreGrid own && drawn.count() > 0) {
            return upsampler.redraw(scores, visitor -> takeChangedRows(own.cells(), grid, visitor));
        }
        drawn = new CellPlanes(scores instanceof CellScoreGrid ? grid.area() : 0);
        if (scores instanceof CellScoreGrid own) {
            drawn.copyFrom(own.cells(), 0, grid.area());
        }
        return upsampler.draw(scores);
    }

    /** Visits the rows that differ from what was drawn, and copies them. */
    private void takeChangedRows(CellPlanes cells, Size grid, Runs.Visitor visitor) {
        for (int y = 0; y < grid.height(); y++) {
            int start = y * grid.width();
            if (!drawn.matches(cells, start, grid.width())) {
                drawn.copyFrom(cells, start, grid.width());
                visitor.visit(0, grid.width(), y);
            }
        }
    }
}
