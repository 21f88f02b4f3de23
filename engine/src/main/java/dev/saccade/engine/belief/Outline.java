package dev.saccade.engine.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Focus;
import java.util.Arrays;

/** The parts of a belief in which, or beside which, two classes meet. A workspace for one grid. */
public final class Outline implements Focus.Edges {
    /** A tile's side is four cells. */
    private static final int SHIFT = 2;

    private final Size grid;
    /** Tiles to a row, with one more on each side. */
    private final int stride;

    private final boolean[] crossed;
    private final boolean[] near;

    /** Prepares for a grid. */
    public Outline(Size grid) {
        this.grid = grid;
        stride = (grid.width() >> SHIFT) + 3;
        crossed = new boolean[stride * ((grid.height() >> SHIFT) + 3)];
        near = new boolean[crossed.length];
    }

    /** Takes the outline of these cells. */
    public Outline trace(long[] cells) {
        Arrays.fill(crossed, false);
        int width = grid.width();
        for (int y = 0; y < grid.height() - 1; y++) {
            for (int x = 0, at = y * width; x < width - 1; x++, at++) {
                if (Cells.label((cells[at] ^ cells[at + 1]) | (cells[at] ^ cells[at + width]), 0) != 0) {
                    crossed[tile(x, y)] = true;
                }
            }
        }
        Arrays.fill(near, false);
        for (int tile = 0; tile < crossed.length; tile++) {
            for (int row = tile - stride; crossed[tile] && row <= tile + stride; row += stride) {
                near[row - 1] = true;
                near[row] = true;
                near[row + 1] = true;
            }
        }
        return this;
    }

    private int tile(int x, int y) {
        return ((y >> SHIFT) + 1) * stride + (x >> SHIFT) + 1;
    }

    @Override
    public boolean near(int x, int y) {
        return near[tile(x, y)];
    }
}
