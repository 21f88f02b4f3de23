package dev.saccade.engine.belief;

import dev.saccade.engine.image.Axis;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * Draws a grid of class scores as a mask of any size: each pixel takes the class with the highest bilinear score. Work is
 * spent only where the four cells around a pixel disagree. A workspace for one thread.
 */
public final class Upsampler {
    private static final int MOST_RIVALS = 256;

    private final Size grid;
    private final Size size;
    private final Axis columns;
    private final Axis rows;
    /** The first pixel at or after each cell, and one more entry for the end. */
    private final int[] firstColumn;

    private final int[] firstRow;
    private final int[] rivals = new int[MOST_RIVALS];
    /** Each rival's share at the top left, top right, bottom left and bottom right. */
    private final float[] corners = new float[4 * MOST_RIVALS];

    private final int[] contested;
    /** Each cell's best class. */
    private final byte[] bests;

    /** Class scores on the grid, by cell number. */
    public interface Field {
        /** A cell's best class. */
        int best(int at);

        /** A class's score in a cell. */
        float score(int at, int id);

        /** The ids below this may win between cells in none of which they are best. */
        int others();
    }

    /** A belief's cells. Their grid is so fine that only a class that is best in some cell is tried. */
    public static Field of(long[] cells) {
        return new Field() {
            @Override
            public int best(int at) {
                return Cells.label(cells[at], 0);
            }

            @Override
            public float score(int at, int id) {
                return Cells.shareOf(cells[at], id);
            }

            @Override
            public int others() {
                return 0;
            }
        };
    }

    /** Prepares to draw this grid at this size. */
    public Upsampler(Size grid, Size size) {
        this.grid = grid;
        this.size = size;
        columns = new Axis(grid.width(), size.width());
        rows = new Axis(grid.height(), size.height());
        firstColumn = firsts(columns, grid.width(), size.width());
        firstRow = firsts(rows, grid.height(), size.height());
        contested = new int[grid.width()];
        bests = new byte[grid.area()];
    }

    private static int[] firsts(Axis axis, int cells, int pixels) {
        int[] firsts = new int[cells + 1];
        for (int cell = 0, pixel = 0; cell <= cells; cell++) {
            while (pixel < pixels && axis.before(pixel) < cell) {
                pixel++;
            }
            firsts[cell] = pixel;
        }
        return firsts;
    }

    /** The grid that this instance draws. */
    public Size grid() {
        return grid;
    }

    /** Overwrites the start of {@code mask}, row by row. */
    public void draw(Field field, byte[] mask) {
        int width = grid.width();
        for (int at = 0; at < bests.length; at++) {
            bests[at] = (byte) field.best(at);
        }
        for (int y = 0; y < grid.height(); y++) {
            if (firstRow[y] == firstRow[y + 1]) {
                continue;
            }
            int upper = y * width;
            int lower = y + 1 < grid.height() ? upper + width : upper;
            int line = firstRow[y] * size.width();
            int count = fillAgreed(upper, lower, mask, line);
            for (int row = firstRow[y] + 1; row < firstRow[y + 1]; row++) {
                System.arraycopy(mask, line, mask, row * size.width(), size.width());
            }
            for (int i = 0; i < count; i++) {
                int x = contested[i];
                int next = Math.min(x + 1, width - 1);
                decide(x, y, findRivals(field, upper + x, upper + next, lower + x, lower + next), mask);
            }
        }
    }

    /** Fills one line in runs, and lists the columns where the cells disagree. */
    private int fillAgreed(int upper, int lower, byte[] mask, int line) {
        int count = 0;
        int last = grid.width() - 1;
        for (int start = 0; start <= last; ) {
            byte best = bests[upper + start];
            int x = start;
            boolean agreed = bests[lower + x] == best;
            while (agreed && x < last) {
                agreed = ((bests[upper + x + 1] ^ best) | (bests[lower + x + 1] ^ best)) == 0;
                if (agreed) {
                    x++;
                }
            }
            if (agreed) {
                Arrays.fill(mask, line + firstColumn[start], line + firstColumn[x + 1], best);
            } else {
                Arrays.fill(mask, line + firstColumn[start], line + firstColumn[x], best);
                contested[count++] = x;
            }
            start = x + 1;
        }
        return count;
    }

    /** Lists the classes that could win somewhere between four cells. */
    private int findRivals(Field field, int a, int b, int c, int d) {
        int count = 0;
        float floor = -Float.MAX_VALUE;
        for (int i = -4; i < field.others(); i++) {
            int id = i >= 0 ? i : bests[i == -4 ? a : i == -3 ? b : i == -2 ? c : d] & 255;
            if (isRival(id, count)) {
                continue;
            }
            int at = 4 * count;
            corners[at] = field.score(a, id);
            corners[at + 1] = field.score(b, id);
            corners[at + 2] = field.score(c, id);
            corners[at + 3] = field.score(d, id);
            if (i < 0
                    || corners[at] > floor
                    || corners[at + 1] > floor
                    || corners[at + 2] > floor
                    || corners[at + 3] > floor) {
                rivals[count++] = id;
                floor = Math.max(
                        floor,
                        Math.min(Math.min(corners[at], corners[at + 1]), Math.min(corners[at + 2], corners[at + 3])));
            }
        }
        return count;
    }

    private boolean isRival(int label, int count) {
        for (int i = 0; i < count; i++) {
            if (rivals[i] == label) {
                return true;
            }
        }
        return false;
    }

    private void decide(int x, int y, int count, byte[] mask) {
        for (int row = firstRow[y]; row < firstRow[y + 1]; row++) {
            float down = rows.share(row);
            for (int column = firstColumn[x]; column < firstColumn[x + 1]; column++) {
                float right = columns.share(column);
                float most = -Float.MAX_VALUE;
                int winner = 0;
                for (int i = 0, at = 0; i < count; i++, at += 4) {
                    float above = corners[at] + right * (corners[at + 1] - corners[at]);
                    float below = corners[at + 2] + right * (corners[at + 3] - corners[at + 2]);
                    float share = above + down * (below - above);
                    if (share > most) {
                        most = share;
                        winner = i;
                    }
                }
                mask[row * size.width() + column] = (byte) rivals[winner];
            }
        }
    }
}
