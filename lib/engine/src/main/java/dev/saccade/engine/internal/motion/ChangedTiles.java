package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;

/**
 * The square tiles in which a frame differs from what the camera showed before. Everywhere else the flow is zero and
 * the belief stays as it is. The tiles are those of {@link BoundaryTiles}.
 */
public final class ChangedTiles {
    /** A tile's side, in cells. */
    public static final int TILE = TileSet.TILE;

    private final TileSet tiles;

    /** No tile is marked at first. */
    public ChangedTiles(Size grid) {
        tiles = new TileSet(grid);
    }

    /** Every tile of a grid. */
    public static ChangedTiles all(Size grid) {
        ChangedTiles changed = new ChangedTiles(grid);
        changed.fill(true);
        return changed;
    }

    /** The tiles, for reading only. */
    public TileSet tiles() {
        return tiles;
    }

    void fill(boolean value) {
        tiles.fill(value);
    }

    /** Marks the tiles that have changed in another frame too. */
    public void addAll(ChangedTiles other) {
        tiles.addAll(other.tiles);
    }

    /** Marks a tile, and the eight around it. */
    void markAround(int column, int row) {
        tiles.addAround(column, row, 1);
    }

    /** Whether nothing has changed. */
    public boolean isEmpty() {
        return tiles.isEmpty();
    }

    /** Whether every tile counts as changed, as it does when the camera itself moves. */
    public boolean isAll() {
        return tiles.fraction() == 1;
    }

    /** The fraction of the tiles that have changed. */
    public float fraction() {
        return tiles.fraction();
    }

    /** Whether a cell's tile has changed. */
    public boolean contains(int x, int y) {
        return tiles.contains(x / TILE, y / TILE);
    }

    /** Visits the cells of the changed tiles, row by row. */
    public void forEachRun(Runs.Visitor visitor) {
        tiles.forEachRun(visitor);
    }
}
