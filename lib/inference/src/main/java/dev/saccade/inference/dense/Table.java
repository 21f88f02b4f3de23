package dev.saccade.inference.dense;

import java.util.Arrays;

/** Reused storage for a row of values at each vertex of a lattice. */
final class Table {
    private float[] values = new float[0];
    private float[] spare = new float[0];
    private int width;

    /** Returns the table, zeroed, with at least this many columns. */
    float[] clear(Lattice lattice, int columns) {
        width = Kernels.CHOSEN.rowWidth(columns);
        int size = Math.multiplyExact(lattice.rows(), width);
        if (values.length < size) {
            values = new float[Math.max(size, values.length * 3 / 2)];
            spare = new float[values.length];
        } else {
            Arrays.fill(values, 0, size, 0);
        }
        return values;
    }

    int width() {
        return width;
    }

    /** Blurs what was splatted. The result is good until the next {@link #clear}. */
    float[] blur(Lattice lattice) {
        return lattice.blur(values, spare, width);
    }
}
