package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;

/** Backward optical flow: for each cell, row by row, the offset to its position in an earlier frame. */
public record Flow(Size size, float[] x, float[] y) {
    /** No motion. */
    public static Flow zero(Size size) {
        return new Flow(size, new float[size.area()], new float[size.area()]);
    }

    /** Overwrites this flow with a coarser one, interpolated and scaled to this size. */
    void upsampleFrom(Flow coarse) {
        AxisInterpolation columns = new AxisInterpolation(coarse.size.width(), size.width());
        AxisInterpolation rows = new AxisInterpolation(coarse.size.height(), size.height());
        float[] row = new float[coarse.size.width()];
        for (int line = 0; line < size.height(); line++) {
            interpolateRows(coarse.x, rows, line, (float) size.width() / row.length, row);
            columns.interpolate(row, x, line * size.width());
            interpolateRows(coarse.y, rows, line, (float) size.height() / coarse.size.height(), row);
            columns.interpolate(row, y, line * size.width());
        }
    }

    private static void interpolateRows(float[] plane, AxisInterpolation rows, int line, float scale, float[] row) {
        int upper = rows.before(line) * row.length;
        int lower = rows.after(line) * row.length;
        float weight = rows.weight(line);
        for (int i = 0; i < row.length; i++) {
            row[i] = scale * (plane[upper + i] + weight * (plane[lower + i] - plane[upper + i]));
        }
    }

    /**
     * Clamps a position to the range from 0 to {@code last}. One rarely taken branch is faster here than {@code min}
     * and {@code max}.
     */
    public static int clamp(int value, int last) {
        return (value | (last - value)) >= 0 ? value : value < 0 ? 0 : last;
    }

    /** The index of the cell of the earlier frame that this one came from, or -1 if that is outside the frame. */
    public int origin(int column, int row) {
        int at = row * size.width() + column;
        float fromX = column + x[at] + 0.5f;
        float fromY = row + y[at] + 0.5f;
        boolean inside = fromX >= 0 && fromY >= 0 && fromX < size.width() && fromY < size.height();
        return inside ? ((int) fromY) * size.width() + (int) fromX : -1;
    }
}
