package dev.saccade.engine.internal.detail;

import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.geometry.Runs;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.motion.TileSet;
import dev.saccade.engine.internal.refine.Refiner;
import dev.saccade.engine.internal.render.GuidedEdge;
import dev.saccade.engine.internal.render.LabelUpsampler;
import dev.saccade.engine.internal.render.ScoreGrid;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Draws the outdated tiles of a camera's mask: it fuses the scales there, polishes the result on the current frame, and
 * upsamples it. The rest of the mask stays as it is. A workspace for one frame size and one thread.
 */
public final class DetailRenderer {
    private final TileGrid grid;
    private final ScaleFusion scales;
    private final LabelUpsampler upsampler;
    private final GuidedEdge edges;

    /** The outdated tiles, and those around them, from which their edges are interpolated. */
    private final TileSet fused;

    /** The outdated tiles that may hold a class edge. */
    private final TileSet mixed;

    /** A packed cell for each cell of the fine grid. It is 0 outside the fused tiles. */
    private final long[] cells;

    /** Prepares for a frame size. */
    public DetailRenderer(TileGrid grid, Size source) {
        this.grid = grid;
        scales = new ScaleFusion(grid);
        upsampler = new LabelUpsampler(grid.fine(), source);
        edges = new GuidedEdge(grid.fine(), source);
        fused = new TileSet(grid.coarse());
        mixed = new TileSet(grid.coarse());
        cells = new long[grid.fine().area()];
    }

    /** The first step: fuses the coarse probabilities with the camera's levels. */
    public void fuse(DetailState state, ProbabilityMap coarse) {
        int width = grid.fine().width();
        fineRunsOf(fused).forEach((start, end, y) -> Arrays.fill(cells, y * width + start, y * width + end, 0));
        fused.fill(false);
        mixed.fill(false);
        outdatePinned(state, coarse);
        state.outdated().forEachTile((column, row, tile) -> fused.addAround(column, row, 1));
        fused.forEachTile((column, row, tile) -> {
            if (scales.fuseTile(state, coarse, column, row, cells)
                    && state.outdated().contains(column, row)) {
                mixed.add(column, row);
            }
        });
    }

    /** The second, which may be left out: moves the class edges to the frame's. It returns the refiner's steps. */
    public int polish(Refiner refiner, Frame frame, BooleanSupplier hasTime) {
        return refiner.refineSparse(cells, grid.fine(), fineRunsOf(mixed), frame, hasTime);
    }

    /**
     * The last: updates the camera's mask, and returns it for reading.
     *
     * @param guide the frame, if its own pixels are to place the edges within cells
     */
    public LabelRuns draw(DetailState state, ProbabilityMap coarse, Optional<WorkingFrame> guide) {
        guide.ifPresent(frame -> edges.load(frame::originalBrightness));
        upsampler.redraw(
                ScoreGrid.of(grid.fine(), cells),
                fineRunsOf(state.outdated()),
                guide.map(frame -> edges),
                state.mask());
        state.outdated().fill(false);
        // They may not be pinned in the next frame.
        outdatePinned(state, coarse);
        return state.mask();
    }

    private void outdatePinned(DetailState state, ProbabilityMap coarse) {
        int width = grid.coarse().width();
        coarse.pinned().stream()
                .forEach(at -> state.outdated().addAround(at % width / TileSet.TILE, at / width / TileSet.TILE, 1));
    }

    private static Runs fineRunsOf(TileSet tiles) {
        return visitor -> tiles.forEachRun(TileGrid.SUBDIVISION, visitor);
    }
}
