package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

/** A set of the square tiles into which a grid is divided. Tiles at the right and bottom may be cut short. */
final class TileSet {
    /** A tile's side, in cells. */
    static final int TILE = 4;

    private final Size grid;
    private final int columns;
    private final int rows;
    /** Row by row. */
    private final boolean[] marked;
    /** Scratch for one row of tiles: the first column of cells of each run, and the one after its last. */
    private final int[] runs;

    private int count;

    /** An empty set. */
    TileSet(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        rows = (grid.height() + TILE - 1) / TILE;
        marked = new boolean[columns * rows];
        runs = new int[columns + 1];
    }

    int columns() {
        return columns;
    }

    int rows() {
        return rows;
    }

    /** The fraction of all tiles that are in the set. */
    float fraction() {
        return (float) count / marked.length;
    }

    boolean contains(int column, int row) {
        return marked[row * columns + column];
    }

    void fill(boolean value) {
        Arrays.fill(marked, value);
        count = value ? marked.length : 0;
    }

    void add(int column, int row) {
        count += marked[row * columns + column] ? 0 : 1;
        marked[row * columns + column] = true;
    }

    /** Adds a tile, and those up to {@code radius} tiles from it along both axes. */
    void addAround(int column, int row, int radius) {
        for (int y = Math.max(0, row - radius); y <= Math.min(rows - 1, row + radius); y++) {
            for (int x = Math.max(0, column - radius); x <= Math.min(columns - 1, column + radius); x++) {
                add(x, y);
            }
        }
    }

    /** Whether any cell of a rectangle lies in a tile of the set. Its right and bottom are exclusive. */
    boolean intersects(int left, int top, int right, int bottom) {
        for (int row = top / TILE; row <= Math.min(rows - 1, (bottom - 1) / TILE); row++) {
            for (int column = left / TILE; column <= Math.min(columns - 1, (right - 1) / TILE); column++) {
                if (contains(column, row)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Visits, row by row, the cells of the tiles that are in the set, or else of those that are not. */
    void forEachRun(boolean inSet, BoundaryTiles.RunVisitor visitor) {
        for (int row = 0; row < rows; row++) {
            int length = findRuns(row, inSet);
            for (int y = row * TILE; y < Math.min(grid.height(), (row + 1) * TILE); y++) {
                for (int i = 0; i < length; i += 2) {
                    visitor.visit(runs[i], runs[i + 1], y);
                }
            }
        }
    }

    /** Overwrites the start of {@code runs}, and returns the length of that part. */
    private int findRuns(int row, boolean inSet) {
        int length = 0;
        boolean inRun = false;
        for (int column = 0; column < columns; column++) {
            boolean wanted = contains(column, row) == inSet;
            runs[length] = column * TILE;
            length += wanted == inRun ? 0 : 1;
            inRun = wanted;
        }
        if (inRun) {
            runs[length++] = grid.width();
        }
        return length;
    }

    /**
     * Visits each row of cells that comes within {@code margin} cells of the set, with one run that covers all such
     * cells of the row.
     */
    void forEachRunNear(int margin, BoundaryTiles.RunVisitor visitor) {
        int reach = (margin + TILE - 1) / TILE;
        for (int row = 0; row < rows; row++) {
            int first = columns;
            int last = -1;
            for (int near = Math.max(0, row - reach); near <= Math.min(rows - 1, row + reach); near++) {
                for (int column = 0; column < first; column++) {
                    first = contains(column, near) ? column : first;
                }
                for (int column = columns - 1; column > last && first < columns; column--) {
                    last = contains(column, near) ? column : last;
                }
            }
            for (int y = row * TILE; last >= 0 && y < Math.min(grid.height(), (row + 1) * TILE); y++) {
                visitor.visit(
                        Math.max(0, first * TILE - margin), Math.min(grid.width(), (last + 1) * TILE + margin), y);
            }
        }
    }
}
