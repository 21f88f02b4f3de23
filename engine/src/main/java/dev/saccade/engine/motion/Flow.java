package dev.saccade.engine.motion;

import dev.saccade.engine.image.Axis;
import dev.saccade.engine.image.Size;

/** For each cell of a frame, row by row, how far away it was in an earlier frame. */
public record Flow(Size size, float[] x, float[] y) {
    /** No motion. */
    public static Flow still(Size size) {
        return new Flow(size, new float[size.area()], new float[size.area()]);
    }

    /** Overwrites this flow with a coarser one, interpolated and scaled to this size. */
    void enlarge(Flow coarse) {
        Axis columns = new Axis(coarse.size.width(), size.width());
        Axis rows = new Axis(coarse.size.height(), size.height());
        float[] row = new float[coarse.size.width()];
        for (int line = 0; line < size.height(); line++) {
            blend(coarse.x, rows, line, (float) size.width() / row.length, row);
            columns.interpolate(row, x, line * size.width());
            blend(coarse.y, rows, line, (float) size.height() / coarse.size.height(), row);
            columns.interpolate(row, y, line * size.width());
        }
    }

    private static void blend(float[] plane, Axis rows, int line, float scale, float[] row) {
        int upper = rows.before(line) * row.length;
        int lower = rows.after(line) * row.length;
        float share = rows.share(line);
        for (int i = 0; i < row.length; i++) {
            row[i] = scale * (plane[upper + i] + share * (plane[lower + i] - plane[upper + i]));
        }
    }

    /**
     * Limits a position to between 0 and {@code last}. A branch that is hardly ever taken is cheaper than a min and a
     * max.
     */
    public static int clamp(int value, int last) {
        return (value | (last - value)) >= 0 ? value : value < 0 ? 0 : last;
    }

    /** The cell nearest to where one was, or -1 if that is outside the frame. */
    public int origin(int column, int row) {
        int at = row * size.width() + column;
        float fromX = column + x[at] + 0.5f;
        float fromY = row + y[at] + 0.5f;
        boolean inside = fromX >= 0 && fromY >= 0 && fromX < size.width() && fromY < size.height();
        return inside ? ((int) fromY) * size.width() + (int) fromX : -1;
    }
}
