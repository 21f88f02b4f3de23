package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/** Observations that are certain of each cell's class, by a model that needs {@link #CONTEXT} cells of context. */
final class Observations {
    static final int CONTEXT = 8;

    private Observations() {}

    /** Each cell is a pixel of the camera's, and 20 by 20 of the working frame's. */
    static Grid gridOf(Size cells) {
        return new Grid(cells, new Size(20 * cells.width(), 20 * cells.height()), 20);
    }

    /** From a probe whose scale gives this variance. */
    static Observation of(Grid grid, Box box, float variance, boolean refresh, IntBinaryOperator classAt) {
        long[] cells = new long[box.size().area()];
        Arrays.setAll(
                cells,
                at -> PackedCell.entry(
                        classAt.applyAsInt(box.left() + at % box.width(), box.top() + at / box.width()),
                        PackedCell.CERTAIN,
                        0));
        Probe probe = new Probe(
                box, new Size(Math.round(grid.pixelsPerCell() * cells.length / variance), 1), false, refresh, 0);
        float[] variances = new float[cells.length];
        ObservationNoise.write(grid, probe, CONTEXT * grid.cellSide(), variances);
        return new Observation(probe, 0, box, cells, variances);
    }
}
