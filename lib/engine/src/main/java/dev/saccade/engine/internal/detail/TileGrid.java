package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.motion.TileSet;

/**
 * The tiles of a coarse grid, numbered row by row, and the fine cells in them. They are the tiles of {@link TileSet}.
 * Those at the right and bottom may be cut short.
 */
public record TileGrid(Size coarse) {
    /**
     * Fine cells along each side of a coarse one. A fine cell is then a pixel of the working frame, and about one
     * output of a network that sees 1080p.
     */
    public static final int SUBDIVISION = 2;

    /** A tile's side, in fine cells. */
    public static final int SIDE = SUBDIVISION * TileSet.TILE;

    static final int SIDE_BITS = Integer.numberOfTrailingZeros(SIDE);

    /** The fine cells in a tile. */
    static final int AREA = SIDE * SIDE;

    /** Columns and rows of fine cells. */
    public Size fine() {
        return new Size(SUBDIVISION * coarse.width(), SUBDIVISION * coarse.height());
    }

    /** Of tiles. */
    public int columns() {
        return (coarse.width() + TileSet.TILE - 1) / TileSet.TILE;
    }

    /** Of tiles. */
    public int rows() {
        return (coarse.height() + TileSet.TILE - 1) / TileSet.TILE;
    }

    /** The number of tiles. */
    public int count() {
        return columns() * rows();
    }

    /** A tile's fine cells. */
    Box cellsOf(int column, int row) {
        return new Box(
                column * SIDE,
                row * SIDE,
                Math.min(SIDE, SUBDIVISION * coarse.width() - column * SIDE),
                Math.min(SIDE, SUBDIVISION * coarse.height() - row * SIDE));
    }

    /** The index of the coarse cell in which a fine one lies. */
    int coarseIndex(int x, int y) {
        return (y >> 1) * coarse.width() + (x >> 1);
    }

    /** The label of a tile's top left coarse cell. */
    int firstLabel(CellPlanes cells, int column, int row) {
        return cells.label(TileSet.TILE * (row * coarse.width() + column));
    }

    /** Whether a tile's coarse cells, and the ring of cells around them, all have one label. */
    boolean isUniform(CellPlanes cells, int column, int row) {
        int label = firstLabel(cells, column, row);
        int left = Math.max(0, column * TileSet.TILE - 1);
        int right = Math.min(coarse.width(), (column + 1) * TileSet.TILE + 1);
        int bottom = Math.min(coarse.height(), (row + 1) * TileSet.TILE + 1);
        int differences = 0;
        for (int y = Math.max(0, row * TileSet.TILE - 1); y < bottom && differences == 0; y++) {
            for (int at = y * coarse.width() + left; at < y * coarse.width() + right; at++) {
                differences |= cells.label(at) ^ label;
            }
        }
        return differences == 0;
    }
}
