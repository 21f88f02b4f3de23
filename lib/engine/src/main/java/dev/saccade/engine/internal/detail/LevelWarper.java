package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The prediction step for a {@link Level}: moves its tiles along the coarse grid's flow, and raises their variance. Like
 * the coarse belief, it copies the nearest cell and keeps the rounding error. A workspace for one grid.
 */
public final class LevelWarper {
    private static final int SIDE = TileGrid.SIDE;
    private static final int UNIT = FineCell.OFFSET_UNIT;

    /** Process noise from this, in one frame, comes from an error of the flow that is well above sensor noise. */
    private static final int UNEXPLAINED_NOISE = 8;

    private final TileGrid grid;
    private final int width;
    private final int lastX;
    private final int lastY;
    private final long[] @Nullable [] warped;
    private long[] cells = new long[TileGrid.AREA];

    /** Prepares for a grid. */
    public LevelWarper(TileGrid grid) {
        this.grid = grid;
        width = grid.coarse().width();
        lastX = (grid.fine().width() - 1) * UNIT;
        lastY = (grid.fine().height() - 1) * UNIT;
        warped = new long[grid.count()][];
    }

    /**
     * Warps the changed tiles in place.
     *
     * @param processNoise the variance gained, on a grid half as fine as the coarse one
     * @param coarse the belief's cells, already warped
     */
    public void warp(Level level, TileSet changed, Flow flow, byte[] processNoise, CellPlanes coarse) {
        changed.forEachTile((column, row, tile) -> {
            addNoise(level, processNoise, column, row);
            if (mayReceive(level, flow, column, row)) {
                warpTile(level, flow, processNoise, grid.cellsOf(column, row));
                if (level.addsTo(coarse, column, row, cells)) {
                    warped[tile] = cells;
                    cells = new long[TileGrid.AREA];
                }
            }
        });
        changed.forEachTile((column, row, tile) -> {
            level.setTile(tile, warped[tile]);
            warped[tile] = null;
        });
    }

    /** A tile has two by two values of the process noise, or fewer at the grid's edge. */
    private void addNoise(Level level, byte[] processNoise, int column, int row) {
        int pitch = width / 2;
        int sum = 0;
        int most = 0;
        for (int i = 0; i < 4; i++) {
            int above = Math.min(processNoise.length - pitch, (2 * row + i / 2) * pitch);
            int noise = processNoise[above + Math.min(pitch - 1, 2 * column + i % 2)] & 255;
            sum += noise;
            most = Math.max(most, noise);
        }
        int tile = row * grid.columns() + column;
        level.addNoise(tile, (sum + 2) / 4);
        if (most >= UNEXPLAINED_NOISE) {
            level.recordUnexplainedChange(tile);
        }
    }

    /** Whether any of a tile's coarse cells comes from a tile that is kept. */
    private boolean mayReceive(Level level, Flow flow, int column, int row) {
        int columns = grid.columns();
        int height = grid.coarse().height();
        for (int y = row * TileSet.TILE; y < Math.min(height, (row + 1) * TileSet.TILE); y++) {
            for (int x = column * TileSet.TILE; x < Math.min(width, (column + 1) * TileSet.TILE); x++) {
                int fromX = Flow.clamp((int) (x + 0.5f + flow.x()[y * width + x]), width - 1);
                int fromY = Flow.clamp((int) (y + 0.5f + flow.y()[y * width + x]), height - 1);
                if (level.tile(fromY / TileSet.TILE * columns + fromX / TileSet.TILE) != null) {
                    return true;
                }
            }
        }
        return false;
    }

    private void warpTile(Level level, Flow flow, byte[] processNoise, Box box) {
        Arrays.fill(cells, 0);
        for (int y = 0; y < box.height(); y += 2) {
            int coarseY = (box.top() + y) >> 1;
            for (int x = 0; x < box.width(); x += 2) {
                int coarseX = (box.left() + x) >> 1;
                int at = coarseY * width + coarseX;
                int fromX = (box.left() + x) * UNIT + Math.round(2 * UNIT * flow.x()[at]);
                int fromY = (box.top() + y) * UNIT + Math.round(2 * UNIT * flow.y()[at]);
                int added = processNoise[(coarseY >> 1) * (width >> 1) + (coarseX >> 1)] & 255;
                int to = y * SIDE + x;
                cells[to] = carry(level, fromX, fromY, added);
                cells[to + 1] = carry(level, fromX + UNIT, fromY, added);
                cells[to + SIDE] = carry(level, fromX, fromY + UNIT, added);
                cells[to + SIDE + 1] = carry(level, fromX + UNIT, fromY + UNIT, added);
            }
        }
    }

    /** The cell whose probabilities were observed nearest to a position. Nothing comes from outside the frame. */
    private long carry(Level level, int fromX, int fromY, int addedVariance) {
        if (((fromX + UNIT) | (fromY + UNIT) | (lastX + UNIT - fromX) | (lastY + UNIT - fromY)) < 0) {
            return 0;
        }
        int x = nearest(fromX, lastX);
        int y = nearest(fromY, lastY);
        long cell = level.cell(x, y);
        int movedX = nearest(fromX + FineCell.offsetX(cell), lastX);
        int movedY = nearest(fromY + FineCell.offsetY(cell), lastY);
        if (movedX != x || movedY != y) {
            x = movedX;
            y = movedY;
            cell = level.cell(x, y);
        }
        return cell == 0
                ? 0
                : FineCell.of(
                        FineCell.classes(cell),
                        FineCell.variance(cell) + addedVariance,
                        fromX + FineCell.offsetX(cell) - x * UNIT,
                        fromY + FineCell.offsetY(cell) - y * UNIT);
    }

    private static int nearest(int position, int last) {
        return (Flow.clamp(position, last) + UNIT / 2) >> FineCell.OFFSET_BITS;
    }
}
