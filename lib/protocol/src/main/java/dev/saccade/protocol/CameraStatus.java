package dev.saccade.protocol;

import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How ingest's connection to one camera is doing.
 *
 * @param reason why it is not live, if that is known. It holds no login, path or query of an address
 * @param lastFrameAgeMs the time since its last frame; null if it has sent none
 * @param reconnections how often frames have come again after the connection was lost
 */
public record CameraStatus(
        String camera,
        State state,
        @Nullable String reason,
        @Nullable Long lastFrameAgeMs,
        long reconnections) {
    /** An unchanged status is published again after this time, so one that is much older means that ingest is gone. */
    public static final Duration HEARTBEAT = Duration.ofSeconds(5);

    /** Refuses a status that lacks a field, as one read from a topic might. */
    public CameraStatus {
        if (camera == null || state == null) {
            throw new IllegalArgumentException("a camera's status needs camera and state");
        }
    }

    /** A camera's state. */
    public enum State {
        /** It has neither sent a frame nor failed yet. */
        CONNECTING,
        /** It is sending frames. */
        LIVE,
        /** It has sent frames, and has fallen silent without an error. It is being tried again. */
        STALLED,
        /** The last connection failed. Unless it is a recording that cannot be read, it is being tried again. */
        FAILED,
        /** Its stream has ended, or ingest has stopped. */
        ENDED,
        /** It has been taken out of the cameras file. */
        REMOVED;

        /** As it is written on the topic. */
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
