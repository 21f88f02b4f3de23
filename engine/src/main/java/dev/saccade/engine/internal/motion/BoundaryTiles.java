package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;

/**
 * The square tiles of a frame that lie on or next to a class boundary. Only there does an error in the flow change a
 * label, so only there is the flow refined.
 */
public final class BoundaryTiles {
    /** A tile's side, in cells. */
    public static final int TILE = 4;

    private final Size grid;
    private final int columns;
    private final boolean[] marked;

    /** The class boundaries of the previous frame. */
    @FunctionalInterface
    public interface Boundaries {
        /** Whether a boundary lies within about one tile of this cell. */
        boolean isNear(int x, int y);
    }

    BoundaryTiles(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        marked = new boolean[columns * ((grid.height() + TILE - 1) / TILE)];
    }

    /**
     * Marks the tiles to which the flow moves the previous frame's boundaries. Two central cells are tested in each
     * tile.
     */
    void mark(Flow flow, Boundaries before) {
        for (int top = 0, tile = 0; top < grid.height(); top += TILE) {
            for (int left = 0; left < grid.width(); left += TILE) {
                marked[tile++] = startsNearBoundary(flow, before, left + 1, top + 1)
                        || startsNearBoundary(flow, before, left + 2, top + 2);
            }
        }
    }

    private boolean startsNearBoundary(Flow flow, Boundaries before, int x, int y) {
        int at = Math.min(y, grid.height() - 1) * grid.width() + Math.min(x, grid.width() - 1);
        return before.isNear(
                Flow.clamp((int) (x + flow.x()[at] + 0.5f), grid.width() - 1),
                Flow.clamp((int) (y + flow.y()[at] + 0.5f), grid.height() - 1));
    }

    /** Processes a run: consecutive cells of one row. */
    @FunctionalInterface
    public interface RunVisitor {
        /** Processes row {@code y} from column {@code start} up to, but not including, {@code end}. */
        void visit(int start, int end, int y);
    }

    /** Visits the cells of the marked tiles. */
    void forEachRun(RunVisitor inside) {
        forEachRun(inside, (start, end, y) -> {});
    }

    /** Visits every cell, row by row, in runs that lie wholly inside or wholly outside the marked tiles. */
    public void forEachRun(RunVisitor inside, RunVisitor outside) {
        for (int y = 0; y < grid.height(); y++) {
            for (int x = 0, end; x < grid.width(); x = end) {
                end = runEnd(x, y);
                (contains(x, y) ? inside : outside).visit(x, end, y);
            }
        }
    }

    /** Whether a cell's tile is marked. */
    public boolean contains(int x, int y) {
        return marked[y / TILE * columns + x / TILE];
    }

    /** The column at which the run of marked, or of unmarked, tiles that contains {@code x} ends. */
    private int runEnd(int x, int y) {
        int first = y / TILE * columns;
        int column = x / TILE + 1;
        while (column < columns && marked[first + column] == marked[first + column - 1]) {
            column++;
        }
        return Math.min(grid.width(), column * TILE);
    }
}
