package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellBlender;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.ClassWeights;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;

/**
 * The update step for a {@link Level}: a Kalman filter for each fine cell, as the coarse belief has. It also learns
 * how much the probe changed the mask in each tile. A workspace for one grid.
 */
public final class LevelUpdate {
    private static final int SIDE = TileGrid.SIDE;

    /** Changes are counted in one of this many cells of a tile. It has no factor in common with a tile's side. */
    private static final int SAMPLE_STEP = 5;

    /**
     * Looks at one zoom share most of their errors, so together they have at least this much of one look's variance.
     */
    private static final float SHARED_ERROR = 2f / 3;

    private final TileGrid grid;
    private final CellBlender blender = new CellBlender();
    private final int[] labelsBefore = new int[TileGrid.AREA / SAMPLE_STEP + 1];
    private final int[] labelsAfter = new int[labelsBefore.length];

    /** Prepares for a grid. */
    public LevelUpdate(TileGrid grid) {
        this.grid = grid;
    }

    /**
     * Fuses an observation on the fine grid, and marks its tiles of the mask as outdated.
     *
     * @param core the tiles that it saw well, which are those away from its window's edge
     * @param coarse the coarse posterior's cells
     */
    public void fuse(
            DetailState state, Level level, Observation seen, Box core, CellPlanes coarse, ClassWeights weights) {
        ScaleConflict conflict = new ScaleConflict(seen, grid, coarse);
        Box box = seen.box();
        for (int row = box.top() / SIDE; row <= (box.bottom() - 1) / SIDE; row++) {
            for (int column = box.left() / SIDE; column <= (box.right() - 1) / SIDE; column++) {
                int tile = row * grid.columns() + column;
                // On the same pixels a second look would add only the errors of another window's context.
                if (level.hasSeen(tile) && level.noiseSinceSeen(tile) == 0) {
                    continue;
                }
                boolean seenWell = core.contains(column, row);
                if (seenWell) {
                    sampleLabels(state, coarse, column, row, labelsBefore);
                }
                long[] kept = level.tile(tile);
                long[] cells = kept != null ? kept : new long[TileGrid.AREA];
                fuseTile(cells, seen, conflict, column, row);
                level.setTile(tile, level.addsTo(coarse, column, row, cells) ? cells : null);
                if (kept != null || level.tile(tile) != null) {
                    state.outdated().add(column, row);
                }
                if (seenWell) {
                    sampleLabels(state, coarse, column, row, labelsAfter);
                    level.recordSeen(tile, changedFraction(weights));
                }
            }
        }
    }

    private void sampleLabels(DetailState state, CellPlanes coarse, int column, int row, int[] labels) {
        Box box = grid.cellsOf(column, row);
        for (int i = 0; i < labels.length; i++) {
            int x = box.left() + Math.min(box.width() - 1, i * SAMPLE_STEP % SIDE);
            int y = box.top() + Math.min(box.height() - 1, i * SAMPLE_STEP / SIDE);
            labels[i] = PackedCell.label(ScaleFusion.cellAt(state, coarse, x, y), 0);
        }
    }

    private float changedFraction(ClassWeights weights) {
        float changed = 0;
        for (int i = 0; i < labelsBefore.length; i++) {
            changed += labelsBefore[i] == labelsAfter[i] ? 0 : weights.between(labelsBefore[i], labelsAfter[i]);
        }
        return changed / labelsBefore.length;
    }

    private void fuseTile(long[] cells, Observation seen, ScaleConflict conflict, int column, int row) {
        Box box = seen.box();
        int left = Math.max(box.left(), column * SIDE);
        int right = Math.min(box.right(), (column + 1) * SIDE);
        for (int y = Math.max(box.top(), row * SIDE); y < Math.min(box.bottom(), (row + 1) * SIDE); y++) {
            int from = (y - box.top()) * box.width() + left - box.left();
            for (int x = left, at = y % SIDE * SIDE + left % SIDE; x < right; x++, at++, from++) {
                long observed = seen.cells()[from];
                float noise = Belief.VARIANCE_UNIT
                        * seen.variance()[from]
                        * conflict.varianceFactor(x, y, PackedCell.label(observed, 0));
                cells[at] = fuseCell(cells[at], observed, noise);
            }
        }
    }

    private long fuseCell(long cell, long observed, float noise) {
        if (cell == 0) {
            return FineCell.of(observed, (int) Math.min(Belief.MAX_VARIANCE, noise), 0, 0);
        }
        int prior = FineCell.variance(cell);
        float gain = prior / (prior + noise);
        float variance = Math.max(gain * noise, Math.min(prior, SHARED_ERROR * noise));
        return FineCell.of(
                blender.blend(FineCell.classes(cell), observed, (int) (gain * CellBlender.UNIT)),
                Math.round(variance),
                gain > 0.5f ? 0 : FineCell.offsetX(cell),
                gain > 0.5f ? 0 : FineCell.offsetY(cell));
    }
}
