package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import java.util.Arrays;

/**
 * Finds the tiles of a belief that contain a class boundary or are next to one. A row of tiles is examined only when it
 * is first asked about, so a frame that changed little costs little. A workspace for one grid.
 */
public final class ClassBoundaries implements BoundaryTiles.Boundaries {
    private static final int TILE = BoundaryTiles.TILE;

    private final Size grid;
    private final int columns;
    private final int rows;
    /** For each tile, row by row: whether a boundary crosses it, or the tile to its left or right. */
    private final boolean[] crossedBeside;
    /** For each row of tiles: whether it and the rows above and below it are up to date. */
    private final boolean[] ready;
    /** Likewise, for the row alone. */
    private final boolean[] examined;

    private char[] cells = new char[0];

    /** Prepares for a grid. */
    public ClassBoundaries(Size grid) {
        this.grid = grid;
        columns = (grid.width() + TILE - 1) / TILE;
        rows = (grid.height() + TILE - 1) / TILE;
        crossedBeside = new boolean[columns * rows];
        ready = new boolean[rows];
        examined = new boolean[rows];
    }

    /** Turns to a belief's cells, and returns this. They must not change while it is being asked about them. */
    public ClassBoundaries findIn(CellPlanes beliefCells) {
        cells = beliefCells.first();
        Arrays.fill(ready, false);
        Arrays.fill(examined, false);
        return this;
    }

    @Override
    public boolean isNear(int x, int y) {
        int row = y / TILE;
        int above = Math.max(0, row - 1);
        int below = Math.min(rows - 1, row + 1);
        if (!ready[row]) {
            for (int near = above; near <= below; near++) {
                examine(near);
            }
            ready[row] = true;
        }
        int column = x / TILE;
        return crossedBeside[above * columns + column]
                || crossedBeside[row * columns + column]
                || crossedBeside[below * columns + column];
    }

    /**
     * A tile is examined with one more column and row, for a boundary along its edge. At the grid's edge it moves
     * inwards.
     */
    private void examine(int row) {
        if (examined[row]) {
            return;
        }
        examined[row] = true;
        int first = Math.min(row * TILE, grid.height() - 1 - TILE) * grid.width();
        int left = 0;
        int centre = labelDifferences(first);
        for (int column = 0; column < columns; column++) {
            int right = column + 1 < columns
                    ? labelDifferences(first + Math.min((column + 1) * TILE, grid.width() - 1 - TILE))
                    : 0;
            crossedBeside[row * columns + column] = (left | centre | right) != 0;
            left = centre;
            centre = right;
        }
    }

    /** Zero if the five by five cells from this one have the same best class. */
    private int labelDifferences(int corner) {
        int own = cells[corner];
        int differences = 0;
        for (int y = 0, at = corner; y <= TILE; y++, at += grid.width()) {
            differences |= (own ^ cells[at])
                    | (own ^ cells[at + 1])
                    | (own ^ cells[at + 2])
                    | (own ^ cells[at + 3])
                    | (own ^ cells[at + 4]);
        }
        return PackedCell.label(differences, 0);
    }
}
