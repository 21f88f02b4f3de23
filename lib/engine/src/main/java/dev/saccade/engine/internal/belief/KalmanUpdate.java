package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.TileSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The update step of the {@link BeliefFilter}, for one observation whose cells lie as in the current frame. Variances are
 * in the belief's stored units.
 */
final class KalmanUpdate {
    /** A variance that has reached the most that can be stored stands for this one, so that any fair look replaces the label. */
    private static final float LOST_VARIANCE = 4 * Belief.MAX_VARIANCE;

    /**
     * The variance cannot tell that a scene was labelled wrongly. So where a refresh contradicts a label of the maximum
     * age, the label's variance is taken to be this, plus twice the refresh's own.
     */
    private static final float STALE_VARIANCE = 8 * Belief.VARIANCE_UNIT;

    /** A label that outweighs a coarse refresh is left with this age, so that the next one comes before the view is dormant. */
    private static final int DISPUTED_AGE = Belief.MAX_AGE / 3;

    private final Belief belief;
    private final CellPlanes posterior;
    private final Observation observation;
    private final @Nullable AccumulatedFlow since;
    private final ChangedTiles changed;
    private final Surprise surprise;
    private final CellBlender blender;
    private final boolean wholeFrame;
    private final float scaleNoise;
    private final int delay;

    /** By observed class: what its variance is multiplied by. */
    private final float[] classFactors = new float[256];

    /** {@code since} is the flow since the observation's frame, if that is an earlier one. */
    KalmanUpdate(
            Grid grid,
            Posterior prior,
            Observation observation,
            Optional<AccumulatedFlow> since,
            ChangedTiles changed,
            Surprise surprise,
            CellBlender blender) {
        belief = prior.belief();
        posterior = prior.cells();
        this.observation = observation;
        this.since = since.orElse(null);
        this.changed = changed;
        this.surprise = surprise;
        this.blender = blender;
        wholeFrame = grid.isCoveredBy(observation.probe());
        scaleNoise = Belief.VARIANCE_UNIT * grid.varianceOf(observation.probe());
        delay = since.map(AccumulatedFlow::changedFrames).orElse(0);
        for (int label = 0; label < classFactors.length; label++) {
            classFactors[label] = wholeFrame ? 1 : surprise.windowFactor(label);
        }
    }

    /**
     * Fuses the observation's cells in one row of the grid, and returns the number of labels that changed. Their tiles
     * are added to a set.
     */
    int fuseRow(int y, TileSet relabelled) {
        Box box = observation.box();
        // A surprise is the belief's fault if the network saw the whole frame. A window may itself be wrong.
        float priorFactor = wholeFrame ? Surprise.varianceFactor(surprise.fraction()) : 1;
        int changedLabels = 0;
        int from = (y - box.top()) * box.width();
        for (int x = box.left(), at = y * belief.size().width() + x; x < box.right(); x++, at++, from++) {
            long observed = observation.cells()[from];
            float noise =
                    Belief.VARIANCE_UNIT * observation.variance()[from] * classFactors[PackedCell.label(observed, 0)];
            if (noise != Float.POSITIVE_INFINITY) {
                fuseCell(at, observed, noise, priorFactor, !changed.contains(x, y));
                if (posterior.label(at) != belief.cells().label(at)) {
                    changedLabels++;
                    relabelled.add(x / TileSet.TILE, y / TileSet.TILE);
                }
            }
        }
        return changedLabels;
    }

    private void fuseCell(int at, long observed, float noise, float priorFactor, boolean still) {
        long believed = posterior.get(at);
        int variance = belief.variance()[at] & 255;
        int age = belief.age()[at] & 255;
        // A late observation came along the belief's own flow, and shares its error. Most of that variance is left out
        // of the gain, and all of it is added back afterwards.
        int shared = since == null ? 0 : Math.min(variance, since.variance(at));
        float own = shared > 0
                ? Math.max(Belief.VARIANCE_UNIT + shared / 2f, variance - shared)
                : variance == Belief.MAX_VARIANCE ? LOST_VARIANCE : variance;
        float prior = priorFactor * own;
        // On the same pixels the network repeats its errors, so looks at one scale are together no better than one.
        float minVariance = !still ? 0 : variance < scaleNoise ? variance : scaleNoise;
        int ageIfContradicted = age;
        if (observation.probe().refresh() && !haveSameLabel(believed, observed)) {
            boolean coarse = noise > Belief.SETTLED_VARIANCE;
            float stale = (STALE_VARIANCE + 2 * noise) * Math.max(0, age - delay) / Belief.MAX_AGE;
            if (still && coarse && noise > prior) {
                // A coarser look at the same pixels misses thin objects. It only casts doubt, and the next look
                // decides.
                minVariance = Math.max(minVariance, stale);
            } else {
                prior = Math.max(prior, stale);
            }
            ageIfContradicted = coarse ? DISPUTED_AGE : delay;
        }
        long fused = believed;
        float fusedVariance = variance;
        // For the same reason, a look at the same pixels that is worse than the belief adds nothing to it.
        if (believed == 0 || !still || noise <= prior) {
            float gain = believed == 0 ? 1 : prior / (prior + noise);
            fused = blender.blend(believed, observed, (int) (gain * CellBlender.UNIT));
            fusedVariance = gain * noise + shared;
        }
        belief.cells().set(at, fused);
        belief.subpixelOffsetX()[at] = 0;
        belief.subpixelOffsetY()[at] = 0;
        belief.variance()[at] = (byte) Math.min(
                Belief.MAX_VARIANCE, (int) (0.5f + (minVariance > fusedVariance ? minVariance : fusedVariance)));
        belief.age()[at] = (byte) Math.min(age, haveSameLabel(fused, observed) ? delay : ageIfContradicted);
    }

    private static boolean haveSameLabel(long one, long other) {
        return PackedCell.label(one ^ other, 0) == 0;
    }
}
