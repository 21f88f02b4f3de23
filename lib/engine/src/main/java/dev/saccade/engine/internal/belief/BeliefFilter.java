package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Motion;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Optional;

/**
 * An adaptive Kalman filter for each cell of a {@link Belief}: {@link #predict} carries it along the optical flow, and
 * {@link #update} fuses an observation. Both change the belief in place. A workspace for one grid.
 *
 * <p>The belief's variance grows by {@link ProcessNoise}, an observation's is {@link ObservationNoise}, and the measured
 * {@link Surprise} scales both.
 */
public final class BeliefFilter {
    /** A cell of the posterior is interpolated from the belief's cells up to this far from it. */
    private static final int POSTERIOR_REACH = 2;

    private final Grid grid;
    private final Size size;
    private final ProcessNoise processNoise;
    private final BeliefWarper beliefWarper;
    private final ObservationWarper observationWarper;
    private final PosteriorSampler sampler;
    private final CellBlender blender = new CellBlender();
    private final CellPlanes posteriorCells;
    private final TileSet relabelled;
    private AccumulatedFlow.Buffers spareBuffers;

    /** Prepares for beliefs on this grid. */
    public BeliefFilter(Grid grid) {
        this.grid = grid;
        size = grid.size();
        processNoise = new ProcessNoise(size);
        beliefWarper = new BeliefWarper(size);
        observationWarper = new ObservationWarper(size);
        sampler = new PosteriorSampler(size);
        posteriorCells = new CellPlanes(size.area());
        relabelled = new TileSet(size);
        spareBuffers = new AccumulatedFlow.Buffers(size);
    }

    /**
     * The prediction step: warps a belief to the current frame and raises its variance.
     *
     * @param elapsedSeconds since the previous frame was captured; 0 or less if that is not known
     * @param noiseFactor as {@link ProcessNoise#factor} gives it
     * @param sinceProbe the flow since a probe whose observation is still to come, which is extended likewise
     * @return the variance gained, as {@link ProcessNoise#compute} gives it
     */
    public byte[] predict(
            Belief belief,
            Motion motion,
            double elapsedSeconds,
            float noiseFactor,
            Optional<AccumulatedFlow> sinceProbe) {
        byte[] noise = processNoise.compute(motion, elapsedSeconds, noiseFactor);
        beliefWarper.warp(belief, motion, noise);
        if (sinceProbe.isPresent()) {
            spareBuffers = sinceProbe.get().extend(motion, noise, spareBuffers);
        }
        return noise;
    }

    /** The posterior of a belief as it stands. */
    public Posterior posteriorOf(Belief belief) {
        sampler.sample(belief, Box.of(size), posteriorCells);
        return new Posterior(belief, posteriorCells);
    }

    /**
     * The update step: fuses an observation.
     *
     * @param since the flow since its frame, if that is an earlier one. It is then first warped to the current frame
     * @param changedNow where the current frame differs from the last
     */
    public Fusion update(Posterior prior, Observation seen, Optional<AccumulatedFlow> since, ChangedTiles changedNow) {
        ChangedTiles changed = since.map(AccumulatedFlow::changed).orElse(changedNow);
        Observation observation =
                since.map(flow -> observationWarper.warp(seen, flow)).orElse(seen);
        Belief belief = prior.belief();
        Box box = observation.box();
        Surprise surprise = Surprise.measure(prior, observation, changed);
        KalmanUpdate update = new KalmanUpdate(grid, prior, observation, since, changed, surprise, blender);
        int changedLabels = 0;
        relabelled.fill(false);
        for (int y = box.top(); y < box.bottom(); y++) {
            changedLabels += update.fuseRow(y, relabelled);
        }
        sampler.sample(belief, box.grow(POSTERIOR_REACH, size), posteriorCells);
        return new Fusion(
                new Posterior(belief, posteriorCells),
                relabelled,
                (float) changedLabels / size.area(),
                surprise.fraction());
    }
}
