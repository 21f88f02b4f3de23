package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * The square tiles in which a frame differs from what the camera showed before. Everywhere else the flow is zero and the
 * belief stays as it is. The tiles are those of {@link BoundaryTiles}.
 */
public final class ChangedTiles {
    /** A tile's side, in cells. */
    public static final int TILE = BoundaryTiles.TILE;

    private final Size grid;
    private final int columns;
    private final int rows;
    private final boolean[] marked;
    private int count;

    /** No tile is marked at first. */
    ChangedTiles(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        rows = (grid.height() + TILE - 1) / TILE;
        marked = new boolean[columns * rows];
    }

    /** Every tile of a grid. */
    public static ChangedTiles all(Size grid) {
        ChangedTiles tiles = new ChangedTiles(grid);
        tiles.fill(true);
        return tiles;
    }

    void fill(boolean value) {
        Arrays.fill(marked, value);
        count = value ? marked.length : 0;
    }

    /** Marks a tile, and the eight around it. */
    void markAround(int column, int row) {
        for (int y = Math.max(0, row - 1); y <= Math.min(rows - 1, row + 1); y++) {
            for (int x = Math.max(0, column - 1); x <= Math.min(columns - 1, column + 1); x++) {
                count += marked[y * columns + x] ? 0 : 1;
                marked[y * columns + x] = true;
            }
        }
    }

    /** Whether nothing has changed. */
    public boolean isEmpty() {
        return count == 0;
    }

    /** The fraction of the tiles that have changed. */
    public float fraction() {
        return (float) count / marked.length;
    }

    /** Whether a cell's tile has changed. */
    public boolean contains(int x, int y) {
        return marked[y / TILE * columns + x / TILE];
    }

    /** Visits the cells of the changed tiles, row by row. */
    public void forEachRun(BoundaryTiles.RunVisitor visitor) {
        for (int y = 0; y < grid.height(); y++) {
            int first = y / TILE * columns;
            for (int column = 0; column < columns; column++) {
                int start = column;
                while (column < columns && marked[first + column]) {
                    column++;
                }
                if (column > start) {
                    visitor.visit(start * TILE, Math.min(grid.width(), column * TILE), y);
                }
            }
        }
    }
}
