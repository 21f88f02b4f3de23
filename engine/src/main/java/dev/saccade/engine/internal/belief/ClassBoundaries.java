package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import java.util.Arrays;

/** Finds the tiles of a belief that contain a class boundary or are next to one. A workspace for one grid. */
public final class ClassBoundaries implements BoundaryTiles.Boundaries {
    /** A tile's side is four cells. */
    private static final int SHIFT = 2;

    private final Size grid;
    /** Tiles in a row, including a border on each side. */
    private final int stride;

    private final boolean[] crossed;
    private final boolean[] near;

    /** Prepares for a grid. */
    public ClassBoundaries(Size grid) {
        this.grid = grid;
        stride = (grid.width() >> SHIFT) + 3;
        crossed = new boolean[stride * ((grid.height() >> SHIFT) + 3)];
        near = new boolean[crossed.length];
    }

    /** Finds the boundaries in a belief's cells, and returns this. */
    public ClassBoundaries findIn(long[] cells) {
        Arrays.fill(crossed, false);
        int width = grid.width();
        for (int y = 0; y < grid.height() - 1; y++) {
            for (int x = 0, at = y * width; x < width - 1; x++, at++) {
                if (PackedCell.label((cells[at] ^ cells[at + 1]) | (cells[at] ^ cells[at + width]), 0) != 0) {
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
    public boolean isNear(int x, int y) {
        return near[tile(x, y)];
    }
}
