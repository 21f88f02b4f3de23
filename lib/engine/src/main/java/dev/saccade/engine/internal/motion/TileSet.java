package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;
import java.util.Arrays;

/** A set of the square tiles into which a grid is divided. Tiles at the right and bottom may be cut short. */
public final class TileSet {
    /** A tile's side, in cells. */
    public static final int TILE = 4;

    private final Size grid;
    private final int columns;
    private final int rows;
    /** Row by row. */
    private final boolean[] marked;
    /** For each row of tiles: the first column in the set. That of an empty row is {@code columns}. */
    private final int[] starts;
    /** Likewise the column after the last, or 0. */
    private final int[] ends;
    /** Scratch for one row of tiles: the first column of cells of each run, and the one after its last. */
    private final int[] runs;

    private int count;

    /** Processes a tile. */
    @FunctionalInterface
    public interface TileVisitor {
        /** {@code index} counts the grid's tiles row by row. */
        void visit(int column, int row, int index);
    }

    /** An empty set. */
    public TileSet(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        rows = (grid.height() + TILE - 1) / TILE;
        marked = new boolean[columns * rows];
        starts = new int[rows];
        ends = new int[rows];
        runs = new int[columns + 1];
        Arrays.fill(starts, columns);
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

    /** Whether it has no tile. */
    public boolean isEmpty() {
        return count == 0;
    }

    /** Whether a tile is in the set. */
    public boolean contains(int column, int row) {
        return marked[row * columns + column];
    }

    /** Puts every tile in the set, or none. */
    public void fill(boolean value) {
        Arrays.fill(marked, value);
        Arrays.fill(starts, value ? 0 : columns);
        Arrays.fill(ends, value ? columns : 0);
        count = value ? marked.length : 0;
    }

    /** Adds a tile. */
    public void add(int column, int row) {
        count += marked[row * columns + column] ? 0 : 1;
        marked[row * columns + column] = true;
        starts[row] = Math.min(starts[row], column);
        ends[row] = Math.max(ends[row], column + 1);
    }

    /** Adds the tiles of another set. */
    public void addAll(TileSet other) {
        other.forEachTile((column, row, index) -> add(column, row));
    }

    /** Adds the tiles that hold any cell of a box. */
    public void addAll(Box cells) {
        for (int row = cells.top() / TILE; row <= (cells.bottom() - 1) / TILE; row++) {
            for (int column = cells.left() / TILE; column <= (cells.right() - 1) / TILE; column++) {
                add(column, row);
            }
        }
    }

    /** Visits the tiles in the set, row by row. */
    public void forEachTile(TileVisitor visitor) {
        for (int row = 0; row < rows; row++) {
            for (int column = starts[row]; column < ends[row]; column++) {
                if (contains(column, row)) {
                    visitor.visit(column, row, row * columns + column);
                }
            }
        }
    }

    /** Adds a tile, and those up to {@code radius} tiles from it along both axes. */
    public void addAround(int column, int row, int radius) {
        for (int y = Math.max(0, row - radius); y <= Math.min(rows - 1, row + radius); y++) {
            for (int x = Math.max(0, column - radius); x <= Math.min(columns - 1, column + radius); x++) {
                add(x, y);
            }
        }
    }

    /** Whether any cell of a rectangle lies in a tile of the set. Its right and bottom are exclusive. */
    boolean intersects(int left, int top, int right, int bottom) {
        for (int row = top / TILE; row <= Math.min(rows - 1, (bottom - 1) / TILE); row++) {
            int end = Math.min(ends[row], (right + TILE - 1) / TILE);
            for (int column = Math.max(starts[row], left / TILE); column < end; column++) {
                if (contains(column, row)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Visits the cells of the tiles in the set, row by row. */
    void forEachRun(Runs.Visitor visitor) {
        forEachRun(1, visitor);
    }

    /** The same on a grid whose cells are {@code scale} times finer. */
    public void forEachRun(int scale, Runs.Visitor visitor) {
        for (int row = 0; row < rows; row++) {
            int length = findRuns(row);
            int bottom = scale * Math.min(grid.height(), (row + 1) * TILE);
            for (int y = scale * row * TILE; length > 0 && y < bottom; y++) {
                for (int i = 0; i < length; i += 2) {
                    visitor.visit(scale * runs[i], scale * runs[i + 1], y);
                }
            }
        }
    }

    /** Visits all other cells, row by row. */
    void forEachGap(Runs.Visitor visitor) {
        for (int row = 0; row < rows && count < marked.length; row++) {
            int length = findRuns(row);
            for (int y = row * TILE; y < Math.min(grid.height(), (row + 1) * TILE); y++) {
                for (int i = 0; i <= length; i += 2) {
                    int start = i == 0 ? 0 : runs[i - 1];
                    int end = i == length ? grid.width() : runs[i];
                    if (start < end) {
                        visitor.visit(start, end, y);
                    }
                }
            }
        }
    }

    /** Overwrites the start of {@code runs}, and returns the length of that part. */
    private int findRuns(int row) {
        int length = 0;
        for (int column = starts[row]; column < ends[row]; column++) {
            // The length is odd within a run, and grows wherever one starts or ends.
            runs[length] = column * TILE;
            length += (length & 1) ^ (contains(column, row) ? 1 : 0);
        }
        if (length > 0) {
            runs[length++] = Math.min(grid.width(), ends[row] * TILE);
        }
        return length;
    }

    /**
     * Visits each row of cells that comes within {@code margin} cells of the set, with one run that covers all such
     * cells of the row.
     */
    void forEachRunNear(int margin, Runs.Visitor visitor) {
        int reach = (margin + TILE - 1) / TILE;
        for (int row = 0; row < rows; row++) {
            int start = columns;
            int end = 0;
            for (int near = Math.max(0, row - reach); near <= Math.min(rows - 1, row + reach); near++) {
                start = Math.min(start, starts[near]);
                end = Math.max(end, ends[near]);
            }
            for (int y = row * TILE; start < end && y < Math.min(grid.height(), (row + 1) * TILE); y++) {
                visitor.visit(Math.max(0, start * TILE - margin), Math.min(grid.width(), end * TILE + margin), y);
            }
        }
    }
}
