package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;
import java.util.Arrays;

/** Backward optical flow: for each cell, row by row, the offset to its position in an earlier frame. */
public record Flow(Size size, float[] x, float[] y) {
    /** No motion. */
    public static Flow zero(Size size) {
        return new Flow(size, new float[size.area()], new float[size.area()]);
    }

    /** Overwrites this flow with a coarser one, interpolated and scaled to this size. */
    void upsampleFrom(Flow coarse) {
        if (size.width() == 2 * coarse.size.width() && size.height() == 2 * coarse.size.height()) {
            for (int line = 0; line < size.height(); line++) {
                doubleFrom(coarse, 0, size.width(), line);
            }
            return;
        }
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

    /** The same for part of one row, from a flow exactly half as fine. {@code start} and {@code end} are even. */
    void doubleFrom(Flow coarse, int start, int end, int line) {
        int width = coarse.size.width();
        int near = line / 2 * width;
        int far = clamp(line / 2 + 2 * (line & 1) - 1, coarse.size.height() - 1) * width;
        doubleRow(coarse.x, near, far, width, start / 2, end / 2, x, line * size.width());
        doubleRow(coarse.y, near, far, width, start / 2, end / 2, y, line * size.width());
    }

    /**
     * Along each axis a fine cell takes three parts of the coarse cell that it lies in, and one of the next nearest.
     */
    private static void doubleRow(float[] in, int near, int far, int width, int start, int end, float[] out, int to) {
        // The parts add up to 16, and a displacement doubles with the resolution.
        float scale = 2f / 16;
        float left = 3 * in[near + Math.max(0, start - 1)] + in[far + Math.max(0, start - 1)];
        float centre = 3 * in[near + start] + in[far + start];
        int last = end - 1;
        for (int i = start; i < last; i++) {
            float right = 3 * in[near + i + 1] + in[far + i + 1];
            out[to + 2 * i] = scale * (3 * centre + left);
            out[to + 2 * i + 1] = scale * (3 * centre + right);
            left = centre;
            centre = right;
        }
        float right = 3 * in[near + Math.min(width - 1, end)] + in[far + Math.min(width - 1, end)];
        out[to + 2 * last] = scale * (3 * centre + left);
        out[to + 2 * last + 1] = scale * (3 * centre + right);
    }

    /** Sets part of one row to no motion. */
    void clear(int start, int end, int line) {
        Arrays.fill(x, line * size.width() + start, line * size.width() + end, 0);
        Arrays.fill(y, line * size.width() + start, line * size.width() + end, 0);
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
