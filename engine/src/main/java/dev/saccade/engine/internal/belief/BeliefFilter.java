package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.BoundaryTiles;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.Motion;
import java.util.Arrays;
import java.util.Optional;

/**
 * A Kalman filter for each cell of a {@link Belief}: {@link #carry} predicts along the optical flow, and {@link #fuse}
 * updates with an observation. Both change the belief in place, and return the {@link Posterior}. A workspace for one
 * grid.
 */
public final class BeliefFilter {
    // Process noise: the variance that a cell gains in one frame, in the belief's stored units. Halving or doubling any
    // of these weights changed mIoU by less than another random seed does.
    private static final float PER_FRAME = 0.5f;
    private static final float PER_CELL_MOVED = 0.35f;
    private static final float PER_RESIDUAL_LEVEL = 0.5f;
    /** A large flow residual means a new object rather than a small tracking error, so its square counts too. */
    private static final float PER_SQUARED_RESIDUAL_LEVEL = 0.04f;
    /** For each cell of distance by which boundary refinement changed the flow. Such a cell's label is a guess. */
    private static final float PER_CELL_CORRECTED = 8;
    /** A flow residual up to this many grey levels is sensor noise and compression. */
    private static final float NOISE_LEVELS = 3;
    /** The lowest frame rate at which the weights have been measured to work: CamVid's. */
    private static final double REFERENCE_FPS = 15;
    /** Added for each 1/15 s between two frames beyond the first. A still cell gains as much in one frame. */
    private static final float PER_EXTRA_INTERVAL = 1;

    /** The weight of an observation on the very edge of its window. */
    private static final float EDGE_WEIGHT = 0.1f;

    /**
     * Where a refresh contradicts a label, it gets enough gain to bring the cell's age down to this. At the maximum age
     * that is two thirds, which overturns a certain label if the observation gives another class a probability of three
     * quarters. A gain of 1 would let a coarse and unsure refresh erase thin objects.
     */
    private static final float AGE_AFTER_REFRESH = Belief.MAX_AGE / 3f;

    private final Size size;
    /** Within this many cells of a window's edge the network lacks context, so its observation counts for less. */
    private final int contextCells;

    private final Belief before;
    private final CellBlender blender = new CellBlender();
    private final long[] posteriorCells;

    /** The variance gained in this frame, on a grid half as fine. */
    private final byte[] processNoise;

    /**
     * For each column and row of a window, the factor by which nearness to its edge raises the observation's variance.
     */
    private final float[] edgeX;

    private final float[] edgeY;

    private AccumulatedFlow.Buffers spareBuffers;

    /** Prepares for beliefs on this grid, and a model that needs this many cells of context around a cell. */
    public BeliefFilter(Size size, int contextCells) {
        this.size = size;
        this.contextCells = contextCells;
        before = Belief.empty(size);
        posteriorCells = new long[size.area()];
        processNoise = new byte[size.half().area()];
        edgeX = new float[size.width()];
        edgeY = new float[size.height()];
        spareBuffers = new AccumulatedFlow.Buffers(size);
    }

    /** Clears a belief. The next observation must cover the whole grid. */
    public Posterior reset(Belief belief) {
        belief.clear();
        Arrays.fill(posteriorCells, 0);
        return new Posterior(belief, posteriorCells);
    }

    /**
     * The prediction step: warps a belief to the current frame and raises its variance.
     *
     * @param elapsedSeconds since the previous frame was captured; 0 if that is not known
     * @param sinceProbe the flow since a background probe that is still running, which is extended likewise
     */
    public Posterior carry(Belief belief, Motion motion, double elapsedSeconds, Optional<AccumulatedFlow> sinceProbe) {
        before.copyFrom(belief);
        computeProcessNoise(motion.coarse(), motion.residual().levels(), elapsedSeconds);
        motion.boundaryTiles()
                .forEachRun(
                        (start, end, y) -> carryCells(belief, motion, start, end, y),
                        (start, end, y) -> carryTiles(belief, motion, start, end, y));
        if (sinceProbe.isPresent()) {
            spareBuffers = sinceProbe.get().extend(motion, processNoise, spareBuffers);
        }
        return new Posterior(belief, posteriorCells);
    }

    private void computeProcessNoise(Flow coarse, float[] residual, double elapsedSeconds) {
        // A faster camera still counts one interval a frame, because every warp adds an error of its own.
        long intervals = Math.max(1, Math.min(Belief.MAX_VARIANCE, Math.round(elapsedSeconds * REFERENCE_FPS)));
        float withTime = PER_FRAME + PER_EXTRA_INTERVAL * (intervals - 1);
        for (int at = 0; at < processNoise.length; at++) {
            float excess = residual[at] - NOISE_LEVELS;
            excess = 0.5f * (excess + Math.abs(excess));
            float moved = 2 * (Math.abs(coarse.x()[at]) + Math.abs(coarse.y()[at]));
            processNoise[at] = (byte) Math.min(Belief.MAX_VARIANCE, (int) (withTime
                    + PER_CELL_MOVED * moved
                    + excess * (PER_RESIDUAL_LEVEL + PER_SQUARED_RESIDUAL_LEVEL * excess)
                    + 0.5f));
        }
    }

    /** Fast path away from class boundaries: a tile's cells move together, by a whole number of cells. */
    private void carryTiles(Belief belief, Motion motion, int start, int end, int y) {
        Flow flow = motion.flow();
        int width = size.width();
        int noiseRow = (y >> 1) * (width >> 1);
        for (int left = start; left < end; left += BoundaryTiles.TILE) {
            int origin = flow.origin(left, y);
            if (origin < 0
                    || left + flow.x()[y * width + left] + BoundaryTiles.TILE > width
                    || left + BoundaryTiles.TILE > width) {
                carryCells(belief, motion, left, Math.min(end, left + BoundaryTiles.TILE), y);
                continue;
            }
            for (int i = 0, at = y * width + left; i < BoundaryTiles.TILE; i++, at++, origin++) {
                belief.cells()[at] = before.cells()[origin];
                posteriorCells[at] = before.cells()[origin];
                belief.subpixelOffsetX()[at] = 0;
                belief.subpixelOffsetY()[at] = 0;
                carryVarianceAndAge(belief, at, origin, processNoise[noiseRow + ((left + i) >> 1)] & 255);
            }
        }
    }

    private void carryVarianceAndAge(Belief belief, int at, int origin, int added) {
        belief.variance()[at] = (byte) Math.min(Belief.MAX_VARIANCE, (before.variance()[origin] & 255) + added);
        belief.age()[at] = (byte) Math.min(255, (before.age()[origin] & 255) + 1);
    }

    private void carryCells(Belief belief, Motion motion, int start, int end, int y) {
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
        int scale = CellBlender.UNIT / Belief.OFFSET_UNIT;
        posteriorCells[at] = PackedCell.probability(cell, 0) == PackedCell.CERTAIN
                ? cell
                : blender.sample(
                        before.cells(),
                        size.width(),
                        size.height(),
                        column * CellBlender.UNIT + scale * subpixelOffsetX,
                        row * CellBlender.UNIT + scale * subpixelOffsetY);
    }

    /** Limits a subpixel offset to one cell either way. */
    private static byte clampOffset(int distance) {
        return (byte) (Flow.clamp(distance + Belief.OFFSET_UNIT, 2 * Belief.OFFSET_UNIT) - Belief.OFFSET_UNIT);
    }

    private static int nearest(int position) {
        return (position + Belief.OFFSET_UNIT / 2) >> 5;
    }

    /** The update step: fuses an observation of the current frame. */
    public Posterior fuse(Posterior prior, Observation observation) {
        Belief belief = prior.belief();
        Box box = observation.box();
        weighEdges(box);
        for (int y = 0, from = 0; y < box.height(); y++) {
            for (int x = 0, at = (box.top() + y) * size.width() + box.left(); x < box.width(); x++, at++, from++) {
                update(
                        belief,
                        at,
                        observation.cells()[from],
                        Belief.VARIANCE_UNIT * observation.variance() * edgeX[x] * edgeY[y],
                        0,
                        observation.refresh());
            }
        }
        return new Posterior(belief, posteriorCells);
    }

    /** The update step for an observation of an earlier frame, which is first warped to the current one. */
    public Posterior fuseLate(Posterior prior, LateObservation late) {
        weighEdges(late.observation().box());
        for (int y = 0; y < size.height(); y++) {
            fuseLateRow(prior.belief(), late.observation(), late.flow(), y);
        }
        return new Posterior(prior.belief(), posteriorCells);
    }

    private void fuseLateRow(Belief belief, Observation observation, AccumulatedFlow sinceProbe, int y) {
        Box box = observation.box();
        Flow total = sinceProbe.total();
        for (int x = 0, at = y * size.width(); x < size.width(); x++, at++) {
            int wasX = Flow.clamp((int) ((x + total.x()[at]) * CellBlender.UNIT), (size.width() - 1) * CellBlender.UNIT)
                    - box.left() * CellBlender.UNIT;
            int wasY =
                    Flow.clamp((int) ((y + total.y()[at]) * CellBlender.UNIT), (size.height() - 1) * CellBlender.UNIT)
                            - box.top() * CellBlender.UNIT;
            int column = (wasX + CellBlender.UNIT / 2) >> 8;
            int row = (wasY + CellBlender.UNIT / 2) >> 8;
            if (column >= 0 && row >= 0 && column < box.width() && row < box.height()) {
                // The belief and the observation were warped along the same flow, so they share its error. That
                // variance is taken out while the gain is computed, and added back afterwards.
                int gainedVariance = sinceProbe.variance(at);
                belief.variance()[at] = (byte) Math.max(
                        Belief.VARIANCE_UNIT + (gainedVariance >> 1), (belief.variance()[at] & 255) - gainedVariance);
                update(
                        belief,
                        at,
                        blender.sample(observation.cells(), box.width(), box.height(), wasX, wasY),
                        Belief.VARIANCE_UNIT * observation.variance() * edgeX[column] * edgeY[row],
                        sinceProbe.frames(),
                        observation.refresh());
                belief.variance()[at] =
                        (byte) Math.min(Belief.MAX_VARIANCE, (belief.variance()[at] & 255) + gainedVariance);
            }
        }
    }

    /** Fuses one cell of an observation that is {@code delay} frames old, and has the variance {@code noise}. */
    private void update(Belief belief, int at, long observed, float noise, int delay, boolean refresh) {
        float prior = belief.variance()[at] & 255;
        float gain = posteriorCells[at] == 0 ? 1 : prior / (prior + noise);
        // An observation that agrees with the label confirms it, however coarse it is.
        boolean confirms = PackedCell.label(posteriorCells[at] ^ observed, 0) == 0;
        int olderBy = confirms ? 0 : Math.max(0, (belief.age()[at] & 255) - delay);
        if (refresh && olderBy > AGE_AFTER_REFRESH) {
            // The variance cannot tell that a still scene was labelled wrongly, so age alone sets a floor on the gain.
            gain = Math.max(gain, 1 - AGE_AFTER_REFRESH / olderBy);
        }
        posteriorCells[at] = blender.blend(posteriorCells[at], observed, (int) (gain * CellBlender.UNIT));
        belief.cells()[at] = posteriorCells[at];
        belief.variance()[at] = (byte) Math.min(Belief.MAX_VARIANCE, (int) (gain * noise + 0.5f));
        // Only a label that the observation has confirmed or replaced is as new as the observation.
        boolean agrees = PackedCell.label(posteriorCells[at] ^ observed, 0) == 0;
        belief.age()[at] = (byte) (delay + (agrees ? 0 : (int) ((1 - gain) * olderBy + 0.5f)));
        belief.subpixelOffsetX()[at] = 0;
        belief.subpixelOffsetY()[at] = 0;
    }

    private void weighEdges(Box box) {
        weighEdges(edgeX, box.left(), box.width(), size.width());
        weighEdges(edgeY, box.top(), box.height(), size.height());
    }

    /** The frame's own border does not count as an edge: a whole-frame run has no context there either. */
    private void weighEdges(float[] factors, int start, int length, int gridLength) {
        for (int i = 0; i < length; i++) {
            int fromEdge = Math.min(
                    start == 0 ? contextCells : i, start + length == gridLength ? contextCells : length - 1 - i);
            factors[i] = fromEdge >= contextCells ? 1 : 1 / Math.min(1, EDGE_WEIGHT + (float) fromEdge / contextCells);
        }
    }
}
