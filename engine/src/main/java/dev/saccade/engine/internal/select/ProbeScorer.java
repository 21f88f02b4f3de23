package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.belief.RegionLabels;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Scores a frame by where a probe would help most. Saccade's is {@link ActiveMapScorer}; the benchmarks plug in simpler
 * ones. An instance serves one grid and one thread, and each frame calls {@link #start}, then {@link #score} before
 * each probe, then {@link #finish}.
 */
@FunctionalInterface
public interface ProbeScorer {
    /** Prepares for a frame, which is given as Lab planes on the grid. */
    default void start(Posterior posterior, byte[][] lab, TemporalState temporal) {}

    /**
     * Scores the frame for its next probe.
     *
     * @param probed the boxes that this frame has probed so far, in order
     * @return empty if no probe would help
     */
    Optional<Ranking> score(Posterior posterior, List<Box> probed, SplittableRandom random);

    /** Solves for the labels that the result's regions give. Without this call they must not be read. */
    default void solveFinalMap() {}

    /** Ends the frame. */
    default Result finish() {
        return new Result(0, Optional.empty());
    }

    /** A scorer that makes one probe a frame, of the whole frame. */
    static ProbeScorer wholeFrame(WindowSearch windows) {
        return (posterior, probed, random) -> probed.isEmpty() ? Optional.of(windows::whole) : Optional.empty();
    }

    /** A frame's scores. */
    @FunctionalInterface
    interface Ranking {
        /** The best probe of at most this many input pixels. */
        Probe best(int maxPixels);
    }

    /** Makes a scorer for each working size. */
    @FunctionalInterface
    interface Factory {
        /** A scorer that finds its probes with this search. */
        ProbeScorer create(WindowSearch windows);
    }

    /**
     * What scoring a frame did.
     *
     * @param samples the number of Perturb-and-MAP samples drawn
     * @param regions the frame's superpixels, if the scorer uses any
     */
    record Result(int samples, Optional<Regions> regions) {
        /** The MAP labelling of the superpixels. */
        public RegionLabels regionLabels() {
            return regions.isPresent() ? regions.get() : RegionLabels.NONE;
        }
    }

    /** A frame's superpixels with their MAP labels, valid until the scorer's next frame. */
    interface Regions extends RegionLabels {
        /** A picture in which neighbouring superpixels have different values. */
        GreyImage picture();

        /** A cell in the superpixel that scored highest, if the frame was scored. */
        Optional<Box> mostInformativeCell();
    }
}
