package dev.saccade.protocol;

import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the frames and results that one service could not deliver. Any thread may use it. */
public final class Losses {
    private static final Logger LOG = LoggerFactory.getLogger(Losses.class);
    /** Losses of single frames come at the frame rate, so the log gets one line for each cause in this time. */
    private static final long LOG_INTERVAL_NANOS = Duration.ofSeconds(10).toNanos();

    private final LongSupplier nanoClock;
    private final Map<Cause, Long> counts = new EnumMap<>(Cause.class);
    private final Map<Cause, Long> loggedNanos = new EnumMap<>(Cause.class);

    /** Why something was lost. */
    public enum Cause {
        /** Retention deleted a frame, or its result, before it was read. */
        EXPIRED("deleted by retention before they were read"),
        /** The mask was delivered, but retention had deleted the frame's own image. */
        IMAGE_EXPIRED("missing from the overlay, because retention had deleted their images"),
        /** A record was over its topic's size limit. */
        TOO_LARGE("too large for a topic"),
        /** A live frame was not published, because the broker was away or too slow. */
        DROPPED("dropped from live cameras while the broker was away or too slow");

        private final String description;

        Cause(String description) {
            this.description = description;
        }

        /** Completes "so many frames". */
        public String description() {
            return description;
        }
    }

    /** No losses yet. */
    public Losses() {
        this(System::nanoTime);
    }

    Losses(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Counts and logs a run of frames that retention deleted. The explanation says which, and when. */
    public synchronized void expired(long frames, String explanation) {
        counts.merge(Cause.EXPIRED, frames, Long::sum);
        LOG.warn("{} frames are lost: {}", frames, explanation);
    }

    /** Counts one frame, and logs the message unless this cause was logged a moment ago. */
    public synchronized void add(Cause cause, String message) {
        long count = counts.merge(cause, 1L, Long::sum);
        long now = nanoClock.getAsLong();
        Long logged = loggedNanos.get(cause);
        if (logged == null || now - logged >= LOG_INTERVAL_NANOS) {
            loggedNanos.put(cause, now);
            LOG.warn("{}{}", message.replaceAll("\\p{Cntrl}", "?"), count > 1 ? " (" + count + " so far)" : "");
        }
    }

    /** How many frames this cause has affected. */
    public synchronized long count(Cause cause) {
        return counts.getOrDefault(cause, 0L);
    }

    /** Whether anything was lost that should have been delivered. Live frames may always be dropped for newer ones. */
    public boolean isFailure() {
        return Arrays.stream(Cause.values()).anyMatch(cause -> cause != Cause.DROPPED && count(cause) > 0);
    }
}
