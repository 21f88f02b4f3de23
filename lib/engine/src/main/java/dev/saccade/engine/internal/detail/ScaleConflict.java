package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.motion.TileSet;
import org.jspecify.annotations.Nullable;

/**
 * How widely a fine observation contradicts the coarse belief. The coarse view cannot see a small object, and a fine
 * window cannot tell what a large one is. So the fine one is trusted where a class that it adds stays small. It is
 * trusted the less, the more of the surroundings that class takes over; and hardly at all where it gives another name to
 * much of a coarse class, as when it calls a pavement road.
 */
final class ScaleConflict {
    private static final int SIDE = TileGrid.SIDE;

    /** The surroundings are the tiles up to this far away: about as far as a network sees at the working size. */
    private static final int REACH = 3;

    /**
     * An observation is trusted half as much where its class takes over this much of the surroundings, or of one coarse
     * class in the window. A distant person takes about 3%.
     */
    private static final float HALVING_FRACTION = 0.3f;

    /** This much of the window is added to each coarse class's area, so that a small one can be renamed whole. */
    private static final float MIN_CLASS_FRACTION = 0.1f;

    private final TileGrid grid;
    private final CellPlanes coarse;
    private final int firstColumn;
    private final int firstRow;
    private final int columns;
    private final int rows;

    /** By class and then by tile of the window: how many more cells the observation gives it. Null if none differs. */
    private final int[] @Nullable [] surplus = new int[256][];

    /**
     * By coarse class and then by another class: the cells of the one that are observed as the other. Null likewise.
     */
    private final int[] @Nullable [] renamed = new int[256][];

    /** By coarse class: its cells in the window. */
    private final int[] areas = new int[256];

    private final float addedArea;

    private int lastTile = -1;
    private int lastLabel;
    private float lastFactor;

    /** Compares the two, at one fine cell for each coarse cell. */
    ScaleConflict(Observation seen, TileGrid grid, CellPlanes coarse) {
        this.grid = grid;
        this.coarse = coarse;
        Box box = seen.box();
        firstColumn = box.left() / SIDE;
        firstRow = box.top() / SIDE;
        columns = (box.right() - 1) / SIDE + 1 - firstColumn;
        rows = (box.bottom() - 1) / SIDE + 1 - firstRow;
        addedArea = MIN_CLASS_FRACTION * box.size().area() / 4;
        for (int y = box.top(); y < box.bottom(); y += 2) {
            for (int x = box.left(); x < box.right(); x += 2) {
                int fine = PackedCell.label(seen.cells()[(y - box.top()) * box.width() + x - box.left()], 0);
                int believed = coarse.label(grid.coarseIndex(x, y));
                areas[believed]++;
                if (fine != believed) {
                    int tile = (y / SIDE - firstRow) * columns + x / SIDE - firstColumn;
                    countsOf(surplus, fine, columns * rows)[tile]++;
                    countsOf(surplus, believed, columns * rows)[tile]--;
                    countsOf(renamed, believed, areas.length)[fine]++;
                }
            }
        }
    }

    private static int[] countsOf(int[] @Nullable [] byClass, int label, int length) {
        int[] counts = byClass[label];
        if (counts == null) {
            counts = new int[length];
            byClass[label] = counts;
        }
        return counts;
    }

    /** What the observation's variance is multiplied by, where it gives a class to a fine cell; at least 1. */
    float varianceFactor(int x, int y, int label) {
        int column = x / SIDE - firstColumn;
        int row = y / SIDE - firstRow;
        if (row * columns + column != lastTile || label != lastLabel) {
            float excess = fractionAround(column, row, label) / HALVING_FRACTION;
            lastFactor = excess > 0 ? 1 + excess * excess : 1;
            lastTile = row * columns + column;
            lastLabel = label;
        }
        int believed = coarse.label(grid.coarseIndex(x, y));
        int[] names = renamed[believed];
        if (names == null || label == believed) {
            return lastFactor;
        }
        float excess = names[label] / (HALVING_FRACTION * (areas[believed] + addedArea));
        return lastFactor * (1 + excess * excess * excess * excess);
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
