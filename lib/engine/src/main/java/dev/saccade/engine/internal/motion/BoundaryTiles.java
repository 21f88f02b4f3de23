package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;

/**
 * Those of a frame's changed tiles that lie on or next to a class boundary. Only there does an error in the flow change
 * a label, so only there is the flow refined.
 */
public final class BoundaryTiles {
    /** A tile's side, in cells. */
    public static final int TILE = TileSet.TILE;

    private final Size grid;
    private final TileSet marked;
    /** The other changed tiles. */
    private final TileSet interior;

    /** The class boundaries of the previous frame. */
    @FunctionalInterface
    public interface Boundaries {
        /** Whether a boundary lies within about one tile of this cell. */
        boolean isNear(int x, int y);
    }

    BoundaryTiles(Size grid) {
        this.grid = grid;
        marked = new TileSet(grid);
        interior = new TileSet(grid);
    }

    /**
     * Marks the changed tiles to which the flow moves the previous frame's boundaries. Two central cells are tested in
     * each tile.
     */
    void mark(Flow flow, Boundaries before, ChangedTiles changed) {
        marked.fill(false);
        interior.fill(false);
        for (int row = 0; row < marked.rows(); row++) {
            for (int column = 0; column < marked.columns(); column++) {
                if (changed.tiles().contains(column, row)) {
                    boolean near = startsNearBoundary(flow, before, column * TILE + 1, row * TILE + 1)
                            || startsNearBoundary(flow, before, column * TILE + 2, row * TILE + 2);
                    (near ? marked : interior).add(column, row);
                }
            }
        }
    }

    private boolean startsNearBoundary(Flow flow, Boundaries before, int x, int y) {
        int at = Math.min(y, grid.height() - 1) * grid.width() + Math.min(x, grid.width() - 1);
        return before.isNear(
                Flow.clamp((int) (x + flow.x()[at] + 0.5f), grid.width() - 1),
                Flow.clamp((int) (y + flow.y()[at] + 0.5f), grid.height() - 1));
    }

    TileSet tiles() {
        return marked;
    }

    /** Visits the cells of the marked tiles, row by row. */
    public void forEachRun(Runs.Visitor visitor) {
        marked.forEachRun(visitor);
    }

    /** Visits the cells of the changed tiles that are not marked, row by row. */
    public void forEachInteriorRun(Runs.Visitor visitor) {
        interior.forEachRun(visitor);
    }

    /** Whether a cell's tile is marked. */
    public boolean contains(int x, int y) {
        return marked.contains(x / TILE, y / TILE);
    }
}
