package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.List;
import java.util.Optional;

/** Draws cameras' masks from one grid at one size, and each only where it may have changed. A workspace for one thread. */
public final class LabelRenderer {
    private final Size grid;
    private final Size size;
    private final LabelUpsampler upsampler;
    private final TileSet outdated;

    /** Prepares to draw this grid at this size. */
    public LabelRenderer(Size grid, Size size) {
        this.grid = grid;
        this.size = size;
        upsampler = new LabelUpsampler(grid, size);
        outdated = new TileSet(grid);
    }

    /**
     * Each pixel's best class.
     *
     * @param last the camera's last mask, which is then updated and returned
     * @param changed with {@code observed}, the cells whose belief has changed since that was drawn. The posterior is
     *     interpolated, so the cells up to a tile from them are drawn too
     */
    public LabelRuns draw(ScoreGrid scores, Optional<LabelRuns> last, ChangedTiles changed, List<Box> observed) {
        LabelRuns mask = last.orElseGet(() -> new LabelRuns(size));
        Runs cells = last.isEmpty() || changed.isAll() ? Runs.of(grid) : around(changed, observed);
        upsampler.redraw(scores, cells, Optional.empty(), mask);
        return mask;
    }

    private Runs around(ChangedTiles changed, List<Box> observed) {
        outdated.fill(false);
        changed.tiles().forEachTile((column, row, tile) -> outdated.addAround(column, row, 1));
        observed.forEach(box -> outdated.addAll(box.grow(TileSet.TILE, grid)));
        return visitor -> outdated.forEachRun(1, visitor);
    }
}
