package dev.saccade.ingest;

import org.jspecify.annotations.Nullable;

/** Frames from somewhere, for one thread. */
public interface Source extends AutoCloseable {
    /**
     * The next frame, or null at the end. Interrupting the thread ends a wait.
     *
     * @throws SourceException if what is left cannot be read
     */
    @Nullable
    Shot next();

    /** Whether frames come at their own pace, and cannot be held back. */
    default boolean isLive() {
        return false;
    }

    /** How many frames to expect, or 0 if that is not known. */
    default long expectedFrames() {
        return 0;
    }

    @Override
    default void close() {}
}
