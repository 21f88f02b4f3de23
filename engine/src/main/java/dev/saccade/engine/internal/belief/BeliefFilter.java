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
    /** The weight of an observation on the very edge of its window. It rises with the square of the distance from there. */
    private static final float EDGE_WEIGHT = 0.01f;

    /**
     * Where a coarse refresh contradicts a label, it gets enough gain to bring the cell's age down to this. At the maximum age
     * that is two thirds, which overturns a certain label if the observation gives another class a probability of three
     * quarters. A gain of 1 would let a coarse and unsure refresh erase thin objects. One at full resolution does get 1.
     */
    private static final float AGE_AFTER_REFRESH = Belief.MAX_AGE / 3f;

    private final Size size;
    /** Within this many cells of a window's edge the network lacks context, so its observation counts for less. */
    private final int contextCells;

    private final ProcessNoise processNoise;
    private final BeliefWarper warper;
    private final PosteriorSampler sampler;
    private final CellBlender blender = new CellBlender();
    private final ContextCorrector corrector = new ContextCorrector();
    private final long[] posteriorCells;

    /**
     * For each column and row of a window, the factor by which nearness to its edge raises the observation's variance.
     */
    private final float[] edgeX;

    private final float[] edgeY;

    private AccumulatedFlow.Buffers spareBuffers;

    // What the latest fusion found.
    private int changedLabels;
    private float contradiction;

    /** Prepares for beliefs on this grid, and a model that needs this many cells of context around a cell. */
    public BeliefFilter(Size size, int contextCells) {
        this.size = size;
        this.contextCells = contextCells;
        processNoise = new ProcessNoise(size);
        warper = new BeliefWarper(size);
        sampler = new PosteriorSampler(size);
        posteriorCells = new long[size.area()];
        edgeX = new float[size.width()];
        edgeY = new float[size.height()];
        spareBuffers = new AccumulatedFlow.Buffers(size);
    }

    /**
     * The prediction step: warps a belief to the current frame and raises its variance.
     *
     * @param elapsedSeconds since the previous frame was captured; 0 if that is not known
     * @param recentContradiction the mean {@link Posterior#contradiction} of the camera's recent probes
     * @param sinceProbe the flow since a background probe that is still running, which is extended likewise
     */
    public void carry(
            Belief belief,
            Motion motion,
            double elapsedSeconds,
            float recentContradiction,
            Optional<AccumulatedFlow> sinceProbe) {
        byte[] noise = processNoise.compute(motion, elapsedSeconds, Contradiction.varianceFactor(recentContradiction));
        warper.warp(belief, motion, noise);
        if (sinceProbe.isPresent()) {
            spareBuffers = sinceProbe.get().extend(motion, noise, spareBuffers);
        }
    }

    /** The posterior of a belief as it stands. */
    public Posterior posteriorOf(Belief belief) {
        changedLabels = 0;
        contradiction = 0;
        return resample(belief, Box.of(size));
    }

    private Posterior resample(Belief belief, Box box) {
        sampler.sample(belief, box, posteriorCells);
        return new Posterior(belief, posteriorCells, (float) changedLabels / size.area(), contradiction);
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
        startFusion(box);
        boolean wholeFrame = box.size().equals(size);
        boolean hasStillCells = !wholeFrame && !changed.isAll();
        if (hasStillCells) {
            corrector.correct(observation, prior, changed);
        }
        // A coarse observation misses thin objects, which is no fault of the belief.
        contradiction = Contradiction.measure(prior, observation, interior(box)) / observation.variance();
        // A window may be the one that is wrong, so only the whole frame can discredit the belief at once.
        float varianceFactor = wholeFrame ? Contradiction.varianceFactor(contradiction) : 1;
        float noise = Belief.VARIANCE_UNIT * observation.variance();
        for (int y = box.top(), from = 0; y < box.bottom(); y++) {
            float rowFactor = edgeY[y - box.top()];
            for (int x = box.left(), at = y * size.width() + x; x < box.right(); x++, at++, from++) {
                int variance = belief.variance()[at] & 255;
                if (!hasStillCells || variance > Belief.SETTLED_VARIANCE || changed.contains(x, y)) {
                    update(
                            belief,
                            at,
                            observation.cells()[from],
                            varianceFactor * variance,
                            noise * Math.max(rowFactor, edgeX[x - box.left()]),
                            0,
                            observation.refresh());
                }
            }
        }
        // The cells around the box are interpolated from cells in it.
        int left = Math.max(0, box.left() - 2);
        int top = Math.max(0, box.top() - 2);
        int right = Math.min(size.width(), box.right() + 2);
        int bottom = Math.min(size.height(), box.bottom() + 2);
        return resample(belief, new Box(left, top, right - left, bottom - top));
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
        startFusion(late.observation().box());
        contradiction = 0;
        for (int y = 0; y < size.height(); y++) {
            fuseLateRow(prior.belief(), late.observation(), late.flow(), y);
        }
        return resample(prior.belief(), Box.of(size));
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
                        belief.variance()[at] & 255,
                        Belief.VARIANCE_UNIT * observation.variance() * Math.max(edgeX[column], edgeY[row]),
                        sinceProbe.frames(),
                        observation.refresh());
                belief.variance()[at] =
                        (byte) Math.min(Belief.MAX_VARIANCE, (belief.variance()[at] & 255) + gainedVariance);
            }
        }
    }

    /** Fuses one cell of an observation that is {@code delay} frames old, and has the variance {@code noise}, into one that has {@code prior}. */
    private void update(Belief belief, int at, long observed, float prior, float noise, int delay, boolean refresh) {
        float gain = posteriorCells[at] == 0 ? 1 : prior / (prior + noise);
        // An observation that agrees with the label confirms it, however coarse it is.
        boolean confirms = PackedCell.label(posteriorCells[at] ^ observed, 0) == 0;
        int olderBy = confirms ? 0 : Math.max(0, (belief.age()[at] & 255) - delay);
        if (refresh && olderBy > AGE_AFTER_REFRESH) {
            // The variance cannot tell that a still scene was labelled wrongly, so age alone sets a floor on the gain.
            gain = noise <= Belief.VARIANCE_UNIT ? 1 : Math.max(gain, 1 - AGE_AFTER_REFRESH / olderBy);
        }
        long fused = blender.blend(posteriorCells[at], observed, (int) (gain * CellBlender.UNIT));
        changedLabels += PackedCell.label(posteriorCells[at] ^ fused, 0) == 0 ? 0 : 1;
        posteriorCells[at] = fused;
        belief.cells()[at] = posteriorCells[at];
        belief.variance()[at] = (byte) Math.min(Belief.MAX_VARIANCE, (int) (gain * noise + 0.5f));
        // Only a label that the observation has confirmed or replaced is as new as the observation.
        boolean agrees = PackedCell.label(posteriorCells[at] ^ observed, 0) == 0;
        belief.age()[at] = (byte) (delay + (agrees ? 0 : (int) ((1 - gain) * olderBy + 0.5f)));
        belief.subpixelOffsetX()[at] = 0;
        belief.subpixelOffsetY()[at] = 0;
    }

    private void startFusion(Box box) {
        changedLabels = 0;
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
