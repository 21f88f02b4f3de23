package dev.saccade.engine.model;

import dev.saccade.engine.image.Size;
import org.jspecify.annotations.Nullable;

/** A segmentation network. One instance serves any number of threads, each through a runner of its own. */
public interface Network extends AutoCloseable {
    /** What the network is and takes. */
    ModelInfo info();

    /** Makes a runner for one thread. */
    Runner runner();

    @Override
    void close();

    /** One thread's way to the network. */
    @FunctionalInterface
    interface Runner {
        /** A call that is never aborted. */
        long NO_LIMIT = Long.MAX_VALUE;

        /**
         * Runs the network on BGR bytes, row by row.
         *
         * @return the scores, good until the next call; or null if the call was aborted at the limit
         */
        @Nullable
        Scores run(byte[] bgr, Size size, long limitNanos);
    }
}
