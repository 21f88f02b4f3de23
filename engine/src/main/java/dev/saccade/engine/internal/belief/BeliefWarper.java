package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.Motion;

/** The prediction step of the {@link BeliefFilter}: moves a belief along the optical flow. A workspace for one grid. */
final class BeliefWarper {
    /** For each cell of distance by which boundary refinement changed the flow. Such a cell's label is a guess. */
    private static final float PER_CELL_CORRECTED = 8;

    private final Size size;
    private final Belief before;

    BeliefWarper(Size size) {
        this.size = size;
        before = Belief.empty(size);
    }

    /**
     * Warps the changed tiles of a belief in place, and raises their variance.
     *
     * @param processNoise as {@link ProcessNoise#compute} gives it
     */
    void warp(Belief belief, Motion motion, byte[] processNoise) {
        before.copyFrom(belief);
        motion.changed().forEachRun((start, end, y) -> {
            for (int left = start; left < end; left += BoundaryTiles.TILE) {
                int right = Math.min(end, left + BoundaryTiles.TILE);
                if (motion.boundaryTiles().contains(left, y)) {
                    carryCells(belief, motion, processNoise, left, right, y);
                } else {
                    carryTiles(belief, motion, processNoise, left, right, y);
                }
            }
        });
    }

    /** Fast path away from class boundaries: a tile's cells move together, by a whole number of cells. */
    private void carryTiles(Belief belief, Motion motion, byte[] processNoise, int start, int end, int y) {
        Flow flow = motion.flow();
        int width = size.width();
        int noiseRow = (y >> 1) * (width >> 1);
        for (int left = start; left < end; left += BoundaryTiles.TILE) {
            int origin = flow.origin(left, y);
            if (origin < 0
                    || left + flow.x()[y * width + left] + BoundaryTiles.TILE > width
                    || left + BoundaryTiles.TILE > width) {
                carryCells(belief, motion, processNoise, left, Math.min(end, left + BoundaryTiles.TILE), y);
                continue;
            }
            for (int i = 0, at = y * width + left; i < BoundaryTiles.TILE; i++, at++, origin++) {
                belief.cells()[at] = before.cells()[origin];
                belief.subpixelOffsetX()[at] = 0;
                belief.subpixelOffsetY()[at] = 0;
                carryVarianceAndAge(belief, at, origin, processNoise[noiseRow + ((left + i) >> 1)] & 255);
            }
        }
    }

    private void carryVarianceAndAge(Belief belief, int at, int origin, int added) {
        belief.variance()[at] = (byte) Math.min(Belief.MAX_VARIANCE, (before.variance()[origin] & 255) + added);
        belief.age()[at] = before.age()[origin];
    }

    private void carryCells(Belief belief, Motion motion, byte[] processNoise, int start, int end, int y) {
        Flow flow = motion.flow();
        Flow coarse = motion.coarse();
        int width = size.width();
        int lastX = (width - 1) * Belief.OFFSET_UNIT;
        int lastY = (size.height() - 1) * Belief.OFFSET_UNIT;
        int noiseRow = (y >> 1) * (width >> 1);
        for (int x = start, at = y * width + start; x < end; x++, at++) {
            int rawX = (int) ((x + flow.x()[at]) * Belief.OFFSET_UNIT + 0.5f);
            int rawY = (int) ((y + flow.y()[at]) * Belief.OFFSET_UNIT + 0.5f);
            int fromX = Flow.clamp(rawX, lastX);
            int fromY = Flow.clamp(rawY, lastY);
            int origin = nearest(fromY) * width + nearest(fromX);
            // A cell that has just entered the frame copies the border cell, and gains variance with its distance from
            // it.
            int outside = Math.abs(rawX - fromX) + Math.abs(rawY - fromY);
            int patch = noiseRow + (x >> 1);
            float corrected =
                    Math.abs(flow.x()[at] - 2 * coarse.x()[patch]) + Math.abs(flow.y()[at] - 2 * coarse.y()[patch]);
            carryVarianceAndAge(
                    belief,
                    at,
                    origin,
                    (processNoise[patch] & 255) + outside / 2 + (int) (PER_CELL_CORRECTED * corrected));
            carryProbabilities(belief, at, origin, fromX, fromY);
        }
    }

    /**
     * The origin cell has a subpixel offset of its own, so the probabilities observed nearest to this position may be
     * in its neighbour.
     */
    private void carryProbabilities(Belief belief, int at, int origin, int fromX, int fromY) {
        int column =
                nearest(Flow.clamp(fromX + before.subpixelOffsetX()[origin], (size.width() - 1) * Belief.OFFSET_UNIT));
        int row =
                nearest(Flow.clamp(fromY + before.subpixelOffsetY()[origin], (size.height() - 1) * Belief.OFFSET_UNIT));
        int from = row * size.width() + column;
        long cell = before.cells()[from];
        byte subpixelOffsetX = clampOffset(fromX + before.subpixelOffsetX()[from] - column * Belief.OFFSET_UNIT);
        byte subpixelOffsetY = clampOffset(fromY + before.subpixelOffsetY()[from] - row * Belief.OFFSET_UNIT);
        belief.cells()[at] = cell;
        belief.subpixelOffsetX()[at] = subpixelOffsetX;
        belief.subpixelOffsetY()[at] = subpixelOffsetY;
    }

    /** Limits a subpixel offset to one cell either way. */
    private static byte clampOffset(int distance) {
        return (byte) (Flow.clamp(distance + Belief.OFFSET_UNIT, 2 * Belief.OFFSET_UNIT) - Belief.OFFSET_UNIT);
    }

    private static int nearest(int position) {
        return (position + Belief.OFFSET_UNIT / 2) >> 5;
    }
}
