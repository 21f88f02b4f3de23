package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.ClassWeights;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.detail.DetailState;
import dev.saccade.engine.internal.detail.Level;
import dev.saccade.engine.internal.detail.TileGrid;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Arrays;
import java.util.Optional;

/**
 * Chooses the place and the zoom of fine probes, as {@link ExpectedChange} and {@link ProbeSearch} do for coarse ones.
 *
 * <p>A tile's worth at a zoom is the fraction of its labels that a probe is expected to change, times a weight that
 * grows with the change of the picture since that zoom last saw it. A small object leaves no doubt in the coarse
 * belief, so the expectation rests mostly on what earlier probes at that zoom changed in the tile, and on the novelty of
 * any change in a fixed camera's view. A tile that the zoom has never seen is worth any price. A workspace
 * for one frame size.
 */
public final class DetailScorer {
    /** Far above the worth of all other tiles together. */
    private static final float UNSEEN_WORTH = 1;

    /** A tile in one of the camera's zones is worth this many others, and so is probed about twice as often. */
    private static final float ZONE_WEIGHT = 4;

    /** The fraction of a changed tile's labels that a fixed camera expects to be a new object's. */
    private static final float NOVELTY = 0.08f;

    /** The fraction of the coarse belief's doubt that a probe is expected to turn into changed labels. */
    private static final float DOUBT_WEIGHT = 0.1f;

    private final DetailGeometry geometry;
    private final TileGrid tiles;
    private final int wholePixels;
    private final float[] doubt;

    /** By level, and then by tile. */
    private final float[][] worth;

    /** The integral image of one level's worth, with a leading row and column of zeros. */
    private final float[] integral;

    private record Choice(float surplus, int level, Span across, Span down) {}

    /** {@code wholePixels} are those of a whole-frame run at the working size, to which prices refer. */
    public DetailScorer(DetailGeometry geometry, int wholePixels) {
        this.geometry = geometry;
        this.wholePixels = wholePixels;
        tiles = geometry.tiles();
        doubt = new float[tiles.count()];
        worth = new float[geometry.levels().size()][tiles.count()];
        integral = new float[(tiles.columns() + 1) * (tiles.rows() + 1)];
    }

    /** Overwrites every tile's worth, as a fraction of the frame's labels. */
    public void score(
            DetailState state, CellPlanes coarse, ClassWeights weights, boolean fixedCamera, Optional<TileSet> zones) {
        measureDoubt(coarse, weights);
        float novelty = fixedCamera ? NOVELTY : 0;
        for (int index = 0; index < worth.length; index++) {
            Level level = state.levels().get(index);
            float[] ofLevel = worth[index];
            for (int tile = 0; tile < doubt.length; tile++) {
                float moved = (float) level.noiseSinceSeen(tile) / Belief.VARIANCE_UNIT;
                if (!level.hasSeen(tile)) {
                    ofLevel[tile] = UNSEEN_WORTH * (1 + doubt[tile]);
                } else if (moved == 0) {
                    ofLevel[tile] = 0;
                } else {
                    float expected = level.changeRate(tile) + novelty + DOUBT_WEIGHT * doubt[tile];
                    // The Kalman gain, times the variance: what has gone unchecked for long also stays wrong for long.
                    ofLevel[tile] = expected * moved / (moved + 1) * moved / doubt.length;
                }
            }
            zones.ifPresent(marked -> marked.forEachTile((column, row, tile) -> ofLevel[tile] *= ZONE_WEIGHT));
        }
    }

    /** Each tile's mean chance that a coarse label is wrong, weighted by class, from four of its cells. */
    private void measureDoubt(CellPlanes cells, ClassWeights weights) {
        Arrays.fill(doubt, 0);
        Size size = tiles.coarse();
        for (int y = 1; y < size.height(); y += 2) {
            int firstTile = y / TileSet.TILE * tiles.columns();
            for (int x = 1; x < size.width(); x += 2) {
                long cell = cells.get(y * size.width() + x);
                doubt[firstTile + x / TileSet.TILE] += (PackedCell.CERTAIN - PackedCell.probability(cell, 0))
                        * weights.between(PackedCell.label(cell, 0), PackedCell.label(cell, 1))
                        * (0.25f / PackedCell.CERTAIN);
            }
        }
    }

    /**
     * The probe whose worth most exceeds its price; empty if none does. What it will see is then worth nothing more at
     * its zoom.
     *
     * @param minSide no side of its input is shorter, unless it spans the frame or the model takes no other
     * @param price of a whole-frame run. A probe costs in proportion to its input pixels
     */
    public Optional<DetailProbe> takeBest(DetailState state, int minSide, int maxPixels, float price) {
        Choice best = new Choice(0, 0, Span.EMPTY, Span.EMPTY);
        for (int level = 0; level < worth.length && maxPixels >= geometry.minPixels(); level++) {
            best = improve(best, level, minSide, maxPixels, price / wholePixels);
        }
        return best.surplus > 0 ? Optional.of(take(state, best)) : Optional.empty();
    }

    private Choice improve(Choice known, int level, int minSide, int maxPixels, float perPixel) {
        int stride = tiles.columns() + 1;
        ProbeSearch.integrate(worth[level], tiles.columns(), integral);
        DetailGeometry.Windows windows = geometry.levels().get(level).from(minSide);
        Choice best = known;
        for (Span down : windows.down()) {
            int top = down.core().start() * stride;
            int bottom = down.core().end() * stride;
            for (Span across : windows.across()) {
                int pixels = across.inputLength() * down.inputLength();
                if (pixels > maxPixels) {
                    break;
                }
                int left = across.core().start();
                int right = across.core().end();
                float surplus = (integral[bottom + right] - integral[top + right])
                        - (integral[bottom + left] - integral[top + left])
                        - perPixel * pixels;
                if (surplus > best.surplus) {
                    best = new Choice(surplus, level, across, down);
                }
            }
        }
        return best;
    }

    private DetailProbe take(DetailState state, Choice choice) {
        Span.Range columns = choice.across.core();
        Span.Range rows = choice.down.core();
        boolean explores = false;
        for (int row = rows.start(); row < rows.end(); row++) {
            for (int tile = row * tiles.columns() + columns.start();
                    tile < row * tiles.columns() + columns.end();
                    tile++) {
                explores |= !state.levels().get(choice.level).hasSeen(tile);
                worth[choice.level][tile] = 0;
            }
        }
        return new DetailProbe(
                Span.probe(geometry.fine(), choice.across, choice.down),
                choice.level,
                new Box(columns.start(), rows.start(), columns.end() - columns.start(), rows.end() - rows.start()),
                explores);
    }
}
