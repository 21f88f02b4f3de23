package dev.saccade.ingest.source;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sequence of frames, for one thread to read. */
public interface Source extends AutoCloseable {
    /**
     * The next frame, or null at the end. Interrupting the thread ends a wait.
     *
     * @throws SourceException if what is left cannot be read
     */
    @Nullable
    SourceFrame next();

    /**
     * Whether frames come at their own pace, and cannot be held back. A network source knows this only once it has
     * connected, so ask after the first frame. The answer then changes only if what seemed live proves to be a
     * recording, whose frames are given again from the first.
     */
    default boolean isLive() {
        return false;
    }

    /** Whether it is live only because a recording is being played at its own speed. Ask after the first frame. */
    default boolean isPaced() {
        return false;
    }

    /** How its connection is doing, if it has one. */
    default Optional<CameraHealth> health() {
        return Optional.empty();
    }

    /** Whether the frame just given is known to be the last. */
    default boolean isAtEnd() {
        return false;
    }

    /** About how many frames will get a mask, or 0 if that is not known, or not yet. */
    default long expectedFrames() {
        return 0;
    }

    @Override
    default void close() {}
}
