package dev.saccade.engine.model;

import java.util.Optional;

/**
 * A source of unaries: anything that gives class scores for a region of a frame. {@link OnnxNetwork} is one. Another
 * runtime, a remote service or a rule written by hand needs only this interface.
 *
 * <p>One instance serves any number of threads, each through a {@link Runner} of its own.
 */
public interface Network extends AutoCloseable {
    /** Its classes, the input sizes that it takes, and how its scores are to be read. */
    ModelInfo info();

    /** Makes a runner, which may keep buffers: it is never called from two threads at once. */
    Runner runner();

    /** Frees what the network holds; by default, nothing. */
    @Override
    default void close() {}

    /** Runs the network. */
    @FunctionalInterface
    interface Runner {
        /**
         * Scores a region of a frame.
         *
         * @return scores at any resolution that span the region, mirrored if the request is. They need stay valid only
         *     until the next call. Empty if the runner gave up because the request's deadline passed
         * @throws ModelException if the network fails on this input
         */
        Optional<Scores> run(InferenceRequest request);
    }
}
