package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;

/** The square tiles of a grid in which motion must be exact, because labels differ there. */
public final class Focus {
    /** A tile's side, in cells. */
    public static final int TILE = 4;

    private final Size grid;
    private final int columns;
    private final boolean[] wanted;

    /** Where labels differ in a frame. */
    @FunctionalInterface
    public interface Edges {
        /** Whether they do within about a tile of this cell. */
        boolean near(int x, int y);
    }

    Focus(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        wanted = new boolean[columns * ((grid.height() + TILE - 1) / TILE)];
    }

    /** Takes the tiles to which a flow brings the earlier frame's edges. Two middle cells stand for a tile. */
    void aim(Flow flow, Edges before) {
        for (int top = 0, tile = 0; top < grid.height(); top += TILE) {
            for (int left = 0; left < grid.width(); left += TILE) {
                wanted[tile++] =
                        comesFrom(flow, before, left + 1, top + 1) || comesFrom(flow, before, left + 2, top + 2);
            }
        }
    }

    private boolean comesFrom(Flow flow, Edges before, int x, int y) {
        int at = Math.min(y, grid.height() - 1) * grid.width() + Math.min(x, grid.width() - 1);
        return before.near(
                Flow.clamp((int) (x + flow.x()[at] + 0.5f), grid.width() - 1),
                Flow.clamp((int) (y + flow.y()[at] + 0.5f), grid.height() - 1));
    }

    /** Part of a row, from column {@code start} up to {@code end}. */
    @FunctionalInterface
    public interface Run {
        /** Works on it. */
        void visit(int start, int end, int y);
    }

    /** Visits the cells that are in focus. */
    void forEachRun(Run inside) {
        forEachRun(inside, (start, end, y) -> {});
    }

    /** Visits every cell, row by row, in runs that are in focus or out of it. */
    public void forEachRun(Run inside, Run outside) {
        for (int y = 0; y < grid.height(); y++) {
            for (int x = 0, end; x < grid.width(); x = end) {
                end = runEnd(x, y);
                (wants(x, y) ? inside : outside).visit(x, end, y);
            }
        }
    }

    /** Whether a cell's tile is in focus. */
    boolean wants(int x, int y) {
        return wanted[y / TILE * columns + x / TILE];
    }

    /** The first column from {@code x} on, or the grid's width, whose tile differs in this from that of {@code x}. */
    private int runEnd(int x, int y) {
        int first = y / TILE * columns;
        int column = x / TILE + 1;
        while (column < columns && wanted[first + column] == wanted[first + column - 1]) {
            column++;
        }
        return Math.min(grid.width(), column * TILE);
    }
}
