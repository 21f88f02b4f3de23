package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.state.TemporalState;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * Decides whether a probe would pay, and which. Saccade's is {@link ActiveMapScorer}; the benchmarks plug in simpler
 * ones. An instance serves one grid and one thread.
 */
@FunctionalInterface
public interface ProbeScorer {
    /** Scores a frame. The ranking is valid until the next call. */
    Ranking score(Input frame);

    /** The superpixels of a frame that needed none, for showing to people. The camera's state is left as it is. */
    default Optional<Regions> describe(Posterior posterior, TemporalState temporal) {
        return Optional.empty();
    }

    /** A scorer that makes one probe a frame, of the whole frame, whatever it is worth. */
    static ProbeScorer wholeFrame(ProbeGeometry geometry) {
        return frame ->
                (maxPixels, probed) -> probed.isEmpty() ? Optional.of(geometry.whole(maxPixels)) : Optional.empty();
    }

    /**
     * What a scorer may know of a frame.
     *
     * @param lab the frame on the grid, as three planes of 8-bit Lab
     * @param price what a whole-frame run must be worth to be made; see {@link ExpectedChange}
     * @param maxPixels the most input pixels that the first probe could have
     * @param minShareForRegions superpixels repay their time only for a probe that takes at least this share of {@code
     *     maxPixels}; it may be infinite
     * @param regionsDone to be run once any superpixels have been made, so that their time is counted apart
     */
    record Input(
            Posterior posterior,
            byte[][] lab,
            ChangedTiles changed,
            TemporalState temporal,
            float price,
            int maxPixels,
            SplittableRandom random,
            float minShareForRegions,
            Runnable regionsDone) {
        /** The same frame at another price. */
        public Input withPrice(float value) {
            return new Input(
                    posterior, lab, changed, temporal, value, maxPixels, random, minShareForRegions, regionsDone);
        }
    }

    /** A frame's scores. */
    @FunctionalInterface
    interface Ranking {
        /**
         * The best probe of at most this many input pixels; empty if none is worth its price.
         *
         * @param probed the boxes that this frame has probed so far
         */
        Optional<Probe> best(int maxPixels, List<Box> probed);

        /** The frame's superpixels, if it was divided into any. */
        default Optional<Regions> regions() {
            return Optional.empty();
        }
    }

    /** Makes a scorer for each working size. */
    @FunctionalInterface
    interface Factory {
        /** A scorer that chooses among these probes. */
        ProbeScorer create(ProbeGeometry geometry);
    }

    /** A frame's superpixels, as Active MAP scored them. */
    interface Regions {
        /** The number of Perturb-and-MAP samples drawn. */
        int samples();

        /** A picture in which neighbouring superpixels have different values. */
        GreyImage picture();

        /**
         * A cell in the superpixel that scored highest among those in real doubt; empty if there is none.
         *
         * @param confidence each cell's chance of being right, out of 255
         */
        Optional<Box> mostInformativeCell(byte[] confidence);
    }
}
