package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellBlender;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Fuses the scales: it enlarges the coarse probabilities to the fine grid, and averages in each {@link Level} in turn,
 * the less the greater its variance. A workspace for one grid.
 */
public final class ScaleFusion {
    private static final int SIDE = TileGrid.SIDE;

    /**
     * At this variance a level counts as much as the coarser scales together. A fresh look has a quarter to a half of
     * it, and so outweighs them: they cannot see a small object at all.
     */
    private static final int EVEN_VARIANCE = 100;

    /** By variance: a level's weight against them, out of {@link CellBlender#UNIT}. */
    private static final int[] WEIGHTS = IntStream.rangeClosed(0, Belief.MAX_VARIANCE)
            .map(variance -> CellBlender.UNIT
                    * EVEN_VARIANCE
                    * EVEN_VARIANCE
                    / (EVEN_VARIANCE * EVEN_VARIANCE + variance * variance))
            .toArray();

    /** A probability from this, out of 255, is sure. */
    private static final int SURE = 200;

    private final TileGrid grid;
    private final int width;
    private final int height;

    /** Three coarse rows of a tile, each enlarged across. */
    private final long[][] rows = new long[3][SIDE];

    ScaleFusion(TileGrid grid) {
        this.grid = grid;
        width = grid.coarse().width();
        height = grid.coarse().height();
    }

    /**
     * Overwrites a tile of {@code fine}, which has a packed cell for each cell of the fine grid.
     *
     * @return false if the tile is sure to have one label
     */
    boolean fuseTile(DetailState state, ProbabilityMap coarse, int column, int row, long[] fine) {
        Box box = grid.cellsOf(column, row);
        CellPlanes cells = coarse.cells();
        boolean mixed = !grid.isUniform(cells, column, row);
        if (mixed) {
            interpolate(cells, box, fine);
        } else {
            repeat(cells, box, fine);
        }
        for (Level level : state.levels()) {
            long[] tile = level.tile(row * grid.columns() + column);
            if (tile != null) {
                averageIn(tile, box, coarse.pinned(), fine);
                mixed = true;
            }
        }
        return mixed;
    }

    private void repeat(CellPlanes coarse, Box box, long[] fine) {
        for (int y = box.top(); y < box.bottom(); y++) {
            for (int x = box.left(); x < box.right(); x++) {
                fine[y * 2 * width + x] = coarse.get((y >> 1) * width + (x >> 1));
            }
        }
    }

    /**
     * Each fine cell takes three parts of the coarse cell that it lies in and one of the next nearest, along each axis.
     */
    private void interpolate(CellPlanes coarse, Box box, long[] fine) {
        interpolateRow(coarse, box, Math.max(0, box.top() / 2 - 1), rows[0]);
        interpolateRow(coarse, box, box.top() / 2, rows[1]);
        for (int y = box.top(), i = 0; y < box.bottom(); y += 2, i++) {
            long[] above = rows[i % 3];
            long[] own = rows[(i + 1) % 3];
            long[] below = rows[(i + 2) % 3];
            interpolateRow(coarse, box, Math.min(height - 1, y / 2 + 1), below);
            for (int x = 0, at = y * 2 * width + box.left(); x < box.width(); x++, at++) {
                fine[at] = towards(own[x], above[x]);
                fine[at + 2 * width] = towards(own[x], below[x]);
            }
        }
    }

    private void interpolateRow(CellPlanes coarse, Box box, int y, long[] row) {
        long left = coarse.get(y * width + Math.max(0, box.left() / 2 - 1));
        long own = coarse.get(y * width + box.left() / 2);
        for (int x = 0; x < box.width(); x += 2) {
            long right = coarse.get(y * width + Math.min(width - 1, (box.left() + x) / 2 + 1));
            row[x] = towards(own, left);
            row[x + 1] = towards(own, right);
            left = own;
            own = right;
        }
    }

    /** Between cells of one class, blending would move no edge. */
    private static long towards(long own, long next) {
        return PackedCell.label(own ^ next, 0) == 0 ? own : CellBlender.blendBestTwo(own, next, CellBlender.UNIT / 4);
    }

    private void averageIn(long[] tile, Box box, BitSet pinned, long[] fine) {
        boolean anyPinned = !pinned.isEmpty();
        for (int y = box.top(); y < box.bottom(); y++) {
            for (int x = box.left(), at = (y - box.top()) * SIDE; x < box.right(); x++, at++) {
                if (!anyPinned || !pinned.get((y >> 1) * width + (x >> 1))) {
                    fine[y * 2 * width + x] = averageIn(fine[y * 2 * width + x], tile[at]);
                }
            }
        }
    }

    private static long averageIn(long coarser, long cell) {
        // Where both are sure of one class, their mean would change neither the mask nor what polish does.
        boolean agree = PackedCell.label(coarser ^ cell, 0) == 0
                && Math.min(PackedCell.probability(coarser, 0), PackedCell.probability(cell, 0)) >= SURE;
        return cell == 0 || agree
                ? coarser
                : CellBlender.blendBestTwo(coarser, FineCell.classes(cell), WEIGHTS[FineCell.variance(cell)]);
    }

    /** One fused cell of the fine grid, with the coarse cells repeated and not interpolated. */
    static long cellAt(DetailState state, CellPlanes coarse, int x, int y) {
        long fused = coarse.get(state.grid().coarseIndex(x, y));
        for (int level = 0; level < state.levels().size(); level++) {
            fused = averageIn(fused, state.levels().get(level).cell(x, y));
        }
        return fused;
    }

    /**
     * Averages the levels into those of a map's coarse cells that are not pinned, for what is done on the coarse grid.
     */
    public static void fuseInPlace(DetailState state, ProbabilityMap map) {
        for (int y = 0, at = 0; y < map.size().height(); y++) {
            for (int x = 0; x < map.size().width(); x++, at++) {
                if (state.hasEvidenceAt(x, y) && !map.pinned().get(at)) {
                    map.cells().set(at, cellAt(state, map.cells(), 2 * x, 2 * y));
                }
            }
        }
    }
}
