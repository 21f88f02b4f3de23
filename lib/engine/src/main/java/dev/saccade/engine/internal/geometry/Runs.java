package dev.saccade.engine.internal.geometry;

import dev.saccade.engine.image.Size;

/** A part of a grid, as runs: consecutive cells of one row. */
@FunctionalInterface
public interface Runs {
    /** Visits the runs row by row, from left to right. */
    void forEach(Visitor visitor);

    /** All of a grid. */
    static Runs of(Size size) {
        return visitor -> {
            for (int y = 0; y < size.height(); y++) {
                visitor.visit(0, size.width(), y);
            }
        };
    }

    /** Processes a run. */
    @FunctionalInterface
    interface Visitor {
        /** Processes row {@code y} from column {@code start} up to, but not including, {@code end}. */
        void visit(int start, int end, int y);
    }
}
