package dev.saccade.engine;

import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.pipeline.PriceController;

/**
 * The threads on which networks run in the background, when they are too slow for a time budget. Any number of
 * segmenters can share one, whatever their models and cameras. A segmenter that is given none makes its own.
 * Those that share one also compete for time at one price; see {@link Segmenter#recordOverload}.
 *
 * <p>Close the segmenters first, then this, then the networks.
 */
public final class InferenceExecutor implements AutoCloseable {
    private final InferenceThreads threads;
    private final PriceController prices = new PriceController();

    /** Runs at most this many background probes at once. Threads start when they are first needed. */
    public InferenceExecutor(int threadCount) {
        if (threadCount < 1) {
            throw new IllegalArgumentException("an inference executor needs at least 1 thread, not " + threadCount);
        }
        threads = new InferenceThreads(threadCount);
    }

    PriceController prices() {
        return prices;
    }

    InferenceThreads threads() {
        return threads;
    }

    /** Cancels the probes that have not started, and returns once the others have ended. */
    @Override
    public void close() {
        threads.close();
    }
}
