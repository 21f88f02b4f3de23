package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.internal.kernel.RowOrigins;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.Motion;

/** The prediction step of the {@link BeliefFilter}: moves a belief along the optical flow. A workspace for one grid. */
final class BeliefWarper {
    /** For each cell of distance by which boundary refinement changed the flow. Such a cell's label is a guess. */
    private static final float PER_CELL_CORRECTED = 8;

    /** Positions are in the units of the belief's subpixel offsets, which are also those of {@link RowOrigins}. */
    private static final int UNIT = Belief.OFFSET_UNIT;

    private final Size size;
    /** The changed tiles are warped into this and then copied back, so that no other cell is touched. */
    private final Belief warped;

    private final RowOrigins origins;

    BeliefWarper(Size size) {
        this.size = size;
        warped = Belief.empty(size);
        origins = new RowOrigins(size.width(), (size.width() - 1) * UNIT, (size.height() - 1) * UNIT);
    }

    /**
     * Warps the changed tiles of a belief in place, and raises their variance.
     *
     * @param processNoise as {@link ProcessNoise#compute} gives it
     */
    void warp(Belief belief, Motion motion, byte[] processNoise) {
        BoundaryTiles tiles = motion.boundaryTiles();
        tiles.forEachRun((start, end, y) -> carryCells(belief, motion, processNoise, start, end, y));
        tiles.forEachInteriorRun((start, end, y) -> carryTiles(belief, motion, processNoise, start, end, y));
        motion.changed().forEachRun((start, end, y) -> belief.copyFrom(warped, y * size.width() + start, end - start));
    }

    /**
     * Fast path away from class boundaries: a tile's cells move together, by a whole number of cells. Neighbouring
     * tiles that move alike are copied at once.
     */
    private void carryTiles(Belief before, Motion motion, byte[] processNoise, int start, int end, int y) {
        Flow flow = motion.flow();
        int width = size.width();
        int row = y * width;
        int copied = start;
        int shift = 0;
        for (int left = start; left < end; left += BoundaryTiles.TILE) {
            int origin = flow.origin(left, y);
            int right = Math.min(end, left + BoundaryTiles.TILE);
            boolean atBorder = origin < 0
                    || left + flow.x()[row + left] + BoundaryTiles.TILE > width
                    || left + BoundaryTiles.TILE > width;
            if (atBorder || origin - row - left != shift) {
                shiftCells(before, processNoise, copied, left, y, shift);
                copied = atBorder ? right : left;
                shift = origin - row - left;
            }
            if (atBorder) {
                carryCells(before, motion, processNoise, left, right, y);
            }
        }
        shiftCells(before, processNoise, copied, end, y, shift);
    }

    /** Carries part of a row from the cells whose indices are greater by {@code shift}. */
    private void shiftCells(Belief before, byte[] processNoise, int start, int end, int y, int shift) {
        if (start == end) {
            return;
        }
        int row = y * size.width();
        int noiseRow = (y >> 1) * (size.width() >> 1);
        warped.cells().copyFrom(before.cells(), row + start + shift, row + start, end - start);
        System.arraycopy(before.age(), row + start + shift, warped.age(), row + start, end - start);
        byte[] variance = before.variance();
        byte[] newVariance = warped.variance();
        byte[] newOffsetX = warped.subpixelOffsetX();
        byte[] newOffsetY = warped.subpixelOffsetY();
        for (int x = start, at = row + start; x < end; x++, at++) {
            newVariance[at] = raise(variance[at + shift], processNoise[noiseRow + (x >> 1)] & 255);
            newOffsetX[at] = 0;
            newOffsetY[at] = 0;
        }
    }

    private static byte raise(byte variance, int added) {
        return (byte) Math.min(Belief.MAX_VARIANCE, (variance & 255) + added);
    }

    private void carryCells(Belief before, Motion motion, byte[] processNoise, int start, int end, int y) {
        Kernels.CHOSEN.findOrigins(motion.flow().x(), motion.flow().y(), y, start, end, origins);
        carryUncertainty(before, motion, processNoise, start, end, y);
        carryProbabilities(before, start, end, y);
    }

    private void carryUncertainty(Belief before, Motion motion, byte[] processNoise, int start, int end, int y) {
        Flow flow = motion.flow();
        Flow coarse = motion.coarse();
        int width = size.width();
        for (int x = start; x < end; x++) {
            int at = y * width + x;
            int patch = (y >> 1) * (width >> 1) + (x >> 1);
            float corrected =
                    Math.abs(flow.x()[at] - 2 * coarse.x()[patch]) + Math.abs(flow.y()[at] - 2 * coarse.y()[patch]);
            int added = (processNoise[patch] & 255) + (int) (PER_CELL_CORRECTED * corrected);
            int origin = nearest(origins.y()[x]) * width + nearest(origins.x()[x]);
            warped.variance()[at] = raise(before.variance()[origin], added);
            warped.age()[at] = before.age()[origin];
        }
    }

    /**
     * The origin cell has a subpixel offset of its own, so the probabilities observed nearest to this position may be
     * in its neighbour.
     */
    private void carryProbabilities(Belief before, int start, int end, int y) {
        byte[] offsetX = before.subpixelOffsetX();
        byte[] offsetY = before.subpixelOffsetY();
        int width = size.width();
        for (int x = start; x < end; x++) {
            int fromX = origins.x()[x];
            int fromY = origins.y()[x];
            int origin = nearest(fromY) * width + nearest(fromX);
            int column = nearest(Flow.clamp(fromX + offsetX[origin], origins.lastX()));
            int row = nearest(Flow.clamp(fromY + offsetY[origin], origins.lastY()));
            int from = row * width + column;
            warped.cells().set(y * width + x, before.cells(), from);
            warped.subpixelOffsetX()[y * width + x] = clampOffset(fromX + offsetX[from] - column * UNIT);
            warped.subpixelOffsetY()[y * width + x] = clampOffset(fromY + offsetY[from] - row * UNIT);
        }
    }

    /** Limits a subpixel offset to one cell either way. */
    private static byte clampOffset(int distance) {
        return (byte) Math.max(-UNIT, Math.min(UNIT, distance));
    }

    private static int nearest(int position) {
        return (position + UNIT / 2) >> RowOrigins.FRACTION_BITS;
    }
}
