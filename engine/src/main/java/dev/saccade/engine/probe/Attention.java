package dev.saccade.engine.probe;

import dev.saccade.engine.belief.RegionCrf;
import dev.saccade.engine.hint.Hint;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Decides where the network looks. Saccade's is {@link ActiveAttention}; the benchmarks plug in simpler ones. */
@FunctionalInterface
public interface Attention {
    /** Spends a frame's gaze on a belief that is not blank. */
    Outcome attend(Gaze gaze, Memory memory, SplittableRandom random);

    /** What a camera keeps for its attention from frame to frame. */
    interface Memory {
        /** The hints in force. */
        List<Hint> hints();

        /** The superpixels' centres; empty at first. */
        short[] centres();

        /** Replaces them. */
        void setCentres(short[] centres);
    }

    /**
     * What was done.
     *
     * @param samples how many Perturb-and-MAP samples were drawn
     * @param regions with their MAP, if there was one
     * @param question the region whose answer is expected to change the most labels, or -1
     */
    record Outcome(int samples, @Nullable RegionCrf regions, int question) {
        /** No samples and no regions. */
        public static final Outcome PLAIN = new Outcome(0, null, -1);
    }
}
