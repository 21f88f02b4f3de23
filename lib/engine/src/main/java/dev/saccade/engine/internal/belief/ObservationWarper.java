package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.Flow;
import java.util.function.IntToLongFunction;

/** Moves an observation of an earlier frame to the current one. A workspace for one grid. */
final class ObservationWarper {
    private static final int UNIT = CellBlender.UNIT;

    private final Size size;
    private final CellBlender blender = new CellBlender();
    // Most cameras never have a late observation, so these are allocated for the first.
    private long[] cells = new long[0];
    private float[] variance = new float[0];

    ObservationWarper(Size size) {
        this.size = size;
    }

    /**
     * The observation over the whole grid, with each cell where its content has moved to. The next call overwrites it.
     */
    Observation warp(Observation earlier, AccumulatedFlow since) {
        if (cells.length == 0) {
            cells = new long[size.area()];
            variance = new float[size.area()];
        }
        for (int y = 0; y < size.height(); y++) {
            warpRow(earlier, since, y);
        }
        return new Observation(earlier.probe(), earlier.frame(), Box.of(size), cells, variance);
    }

    private void warpRow(Observation earlier, AccumulatedFlow since, int y) {
        Box box = earlier.box();
        IntToLongFunction seen = at -> earlier.cells()[at];
        Flow flow = since.total();
        for (int x = 0, at = y * size.width(); x < size.width(); x++, at++) {
            int wasX = Flow.clamp((int) ((x + flow.x()[at]) * UNIT), (size.width() - 1) * UNIT) - box.left() * UNIT;
            int wasY = Flow.clamp((int) ((y + flow.y()[at]) * UNIT), (size.height() - 1) * UNIT) - box.top() * UNIT;
            int column = Math.floorDiv(wasX + UNIT / 2, UNIT);
            int row = Math.floorDiv(wasY + UNIT / 2, UNIT);
            if (column < 0 || row < 0 || column >= box.width() || row >= box.height()) {
                variance[at] = Float.POSITIVE_INFINITY;
            } else {
                cells[at] = blender.sample(seen, box.width(), box.height(), wasX, wasY);
                variance[at] = earlier.variance()[row * box.width() + column];
            }
        }
    }
}
