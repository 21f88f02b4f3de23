package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.motion.TileSet;
import org.jspecify.annotations.Nullable;

/**
 * How widely a fine observation contradicts the coarse belief. The coarse view cannot see a small object, and a fine
 * window cannot tell what a large one is. So the fine one is trusted where a class that it adds stays small, and the
 * less, the more of the surroundings that class takes over.
 */
final class ScaleConflict {
    private static final int SIDE = TileGrid.SIDE;

    /** The surroundings are the tiles up to this far away: about as far as a network sees at the working size. */
    private static final int REACH = 3;

    /** A class that takes over this much of the surroundings is trusted half as much. A distant person takes 3%. */
    private static final float HALVING_FRACTION = 0.3f;

    private final int firstColumn;
    private final int firstRow;
    private final int columns;
    private final int rows;

    /** By class and then by tile of the window: how many more cells the observation gives it. Null if none differs. */
    private final int[] @Nullable [] surplus = new int[256][];

    private int lastTile = -1;
    private int lastLabel;
    private float lastFactor;

    /** Compares the two, at one fine cell for each coarse cell. */
    ScaleConflict(Observation seen, TileGrid grid, CellPlanes coarse) {
        Box box = seen.box();
        firstColumn = box.left() / SIDE;
        firstRow = box.top() / SIDE;
        columns = (box.right() - 1) / SIDE + 1 - firstColumn;
        rows = (box.bottom() - 1) / SIDE + 1 - firstRow;
        for (int y = box.top(); y < box.bottom(); y += 2) {
            for (int x = box.left(); x < box.right(); x += 2) {
                int fine = PackedCell.label(seen.cells()[(y - box.top()) * box.width() + x - box.left()], 0);
                int believed = coarse.label(grid.coarseIndex(x, y));
                if (fine != believed) {
                    int tile = (y / SIDE - firstRow) * columns + x / SIDE - firstColumn;
                    surplusOf(fine)[tile]++;
                    surplusOf(believed)[tile]--;
                }
            }
        }
    }

    private int[] surplusOf(int label) {
        int[] counts = surplus[label];
        if (counts == null) {
            counts = new int[columns * rows];
            surplus[label] = counts;
        }
        return counts;
    }

    /** What the observation's variance is multiplied by, where it gives a class in a tile of the grid; at least 1. */
    float varianceFactor(int column, int row, int label) {
        int tile = (row - firstRow) * columns + column - firstColumn;
        if (tile != lastTile || label != lastLabel) {
            float excess = fractionAround(column - firstColumn, row - firstRow, label) / HALVING_FRACTION;
            lastFactor = excess > 0 ? 1 + excess * excess : 1;
            lastTile = tile;
            lastLabel = label;
        }
        return lastFactor;
    }

    private float fractionAround(int column, int row, int label) {
        int[] counts = surplus[label];
        if (counts == null) {
            return 0;
        }
        int sum = 0;
        int tiles = 0;
        for (int y = Math.max(0, row - REACH); y <= Math.min(rows - 1, row + REACH); y++) {
            for (int x = Math.max(0, column - REACH); x <= Math.min(columns - 1, column + REACH); x++, tiles++) {
                sum += counts[y * columns + x];
            }
        }
        return (float) sum / (tiles * TileSet.TILE * TileSet.TILE);
    }
}
