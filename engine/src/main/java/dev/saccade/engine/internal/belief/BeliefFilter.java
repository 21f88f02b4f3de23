package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.Motion;
import java.util.Optional;

/**
 * A Kalman filter for each cell of a {@link Belief}: {@link #carry} predicts along the optical flow, and {@link #fuse}
 * updates with an observation. Both change the belief in place. A workspace for one
 * grid.
 */
public final class BeliefFilter {
    /**
     * The weight of an observation on the very edge of its window. It rises with the square of the distance from there.
     */
    private static final float EDGE_WEIGHT = 0.01f;

    private final Size size;
    /** Within this many cells of a window's edge the network lacks context, so its observation counts for less. */
    private final int contextCells;

    private final ProcessNoise processNoise;
    private final BeliefWarper warper;
    private final PosteriorSampler sampler;
    private final CellBlender blender = new CellBlender();
    private final ContextCorrector corrector = new ContextCorrector();
    private final long[] posteriorCells;
    private final CellUpdater updater;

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
        processNoise = new ProcessNoise(size);
        warper = new BeliefWarper(size);
        sampler = new PosteriorSampler(size);
        posteriorCells = new long[size.area()];
        updater = new CellUpdater(posteriorCells);
        edgeX = new float[size.width()];
        edgeY = new float[size.height()];
        spareBuffers = new AccumulatedFlow.Buffers(size);
    }

    /**
     * The prediction step: warps a belief to the current frame and raises its variance.
     *
     * @param elapsedSeconds since the previous frame was captured; 0 if that is not known
     * @param contradiction the {@link Posterior#contradiction} that a probe is likely to find
     * @param sinceProbe the flow since a background probe that is still running, which is extended likewise
     */
    public void carry(
            Belief belief,
            Motion motion,
            double elapsedSeconds,
            float contradiction,
            Optional<AccumulatedFlow> sinceProbe) {
        byte[] noise = processNoise.compute(motion, elapsedSeconds, Contradiction.varianceFactor(contradiction));
        warper.warp(belief, motion, noise);
        if (sinceProbe.isPresent()) {
            spareBuffers = sinceProbe.get().extend(motion, noise, spareBuffers);
        }
    }

    /** The posterior of a belief as it stands. */
    public Posterior posteriorOf(Belief belief) {
        return resample(belief, Box.of(size), 0);
    }

    private Posterior resample(Belief belief, Box box, float contradiction) {
        sampler.sample(belief, box, posteriorCells);
        return new Posterior(belief, posteriorCells, (float) updater.takeChangedLabels() / size.area(), contradiction);
    }

    /**
     * The update step: fuses an observation of the current frame.
     *
     * @param changed where the frame has changed. Elsewhere a window leaves settled cells alone: it could add nothing
     *     but the errors that come from its lack of context, which show as halos around moving objects
     */
    public Posterior fuse(Posterior prior, Observation observation, ChangedTiles changed) {
        Belief belief = prior.belief();
        Box box = observation.box();
        weighEdges(box);
        boolean wholeFrame = box.size().equals(size);
        if (!wholeFrame && !changed.isAll()) {
            corrector.correct(observation, prior, changed);
        }
        // A coarse observation misses thin objects, which is no fault of the belief.
        float contradiction = Contradiction.measure(prior, observation, interior(box)) / observation.variance();
        // A window may be the one that is wrong, so only the whole frame can discredit the belief at once.
        float varianceFactor = wholeFrame ? Contradiction.varianceFactor(contradiction) : 1;
        boolean coarse = observation.variance() > 1;
        // Only a whole frame at full resolution, or one that has discredited the belief, may overrule a settled cell.
        boolean sparesSettled = !changed.isAll() && (!wholeFrame || (coarse && varianceFactor == 1));
        float noise = Belief.VARIANCE_UNIT * observation.variance();
        for (int y = box.top(), from = 0; y < box.bottom(); y++) {
            float rowFactor = edgeY[y - box.top()];
            for (int x = box.left(), at = y * size.width() + x; x < box.right(); x++, at++, from++) {
                long observed = observation.cells()[from];
                int variance = belief.variance()[at] & 255;
                float cellNoise = noise * Math.max(rowFactor, edgeX[x - box.left()]);
                boolean still = sparesSettled && !changed.contains(x, y);
                if (still && variance <= Belief.SETTLED_VARIANCE) {
                    if (observation.refresh()) {
                        updater.checkSettled(belief, at, observed);
                    }
                } else if (still && coarse) {
                    updater.updateStillCoarsely(belief, at, observed, variance, cellNoise, observation.refresh());
                } else {
                    updater.update(
                            belief, at, observed, varianceFactor * variance, cellNoise, 0, observation.refresh());
                }
            }
        }
        // The cells around the box are interpolated from cells in it.
        int left = Math.max(0, box.left() - 2);
        int top = Math.max(0, box.top() - 2);
        int right = Math.min(size.width(), box.right() + 2);
        int bottom = Math.min(size.height(), box.bottom() + 2);
        return resample(belief, new Box(left, top, right - left, bottom - top), contradiction);
    }

    /** A box without the cells near those of its edges that lie inside the frame. */
    private Box interior(Box box) {
        int margin = contextCells / 2;
        int left = box.left() + (box.left() == 0 ? 0 : margin);
        int top = box.top() + (box.top() == 0 ? 0 : margin);
        int right = box.right() - (box.right() == size.width() ? 0 : margin);
        int bottom = box.bottom() - (box.bottom() == size.height() ? 0 : margin);
        return new Box(left, top, right - left, bottom - top);
    }

    /** The update step for an observation of an earlier frame, which is first warped to the current one. */
    public Posterior fuseLate(Posterior prior, LateObservation late) {
        weighEdges(late.observation().box());
        for (int y = 0; y < size.height(); y++) {
            fuseLateRow(prior.belief(), late.observation(), late.flow(), y);
        }
        return resample(prior.belief(), Box.of(size), 0);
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
                updater.update(
                        belief,
                        at,
                        blender.sample(observation.cells(), box.width(), box.height(), wasX, wasY),
                        belief.variance()[at] & 255,
                        Belief.VARIANCE_UNIT * observation.variance() * Math.max(edgeX[column], edgeY[row]),
                        sinceProbe.changedFrames(),
                        observation.refresh());
                belief.variance()[at] =
                        (byte) Math.min(Belief.MAX_VARIANCE, (belief.variance()[at] & 255) + gainedVariance);
            }
        }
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
            float inside = fromEdge >= contextCells ? 1 : (float) fromEdge / contextCells;
            factors[i] = 1 / Math.min(1, EDGE_WEIGHT + inside * inside);
        }
    }
}
