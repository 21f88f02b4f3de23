package dev.saccade.ingest.source;

import dev.saccade.net.Causes;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A camera or network source. It connects at the first call of {@link #next}, so a dead one delays no other, and
 * connects again, with exponential back-off, whenever the connection fails or ends. Only a {@link Connection} that
 * says it is finite ends the source.
 */
public final class ReconnectingSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(ReconnectingSource.class);
    private static final Duration MIN_BACKOFF = Duration.ofMillis(250);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(15);

    private final String name;
    private final Supplier<Source> connect;
    private final TimeSource time;
    private final CameraHealth health;
    private @Nullable Source connection;
    private Duration backoff = MIN_BACKOFF;
    private String lastFailure = "";
    private boolean hasSentFrames;
    private volatile boolean live = true;
    private volatile long expectedFrames;

    /** A connection that can tell whether its end is the end of the source. */
    interface Connection extends Source {
        /** True for a recording, and for a live stream whose server has announced its end. */
        boolean isFinite();
    }

    /** A camera that sends no frame for {@code maxSilence} counts as stalled. */
    public ReconnectingSource(String camera, Supplier<Source> connect, Duration maxSilence, TimeSource time) {
        name = "camera " + camera;
        health = new CameraHealth(camera, maxSilence, time);
        this.connect = connect;
        this.time = time;
    }

    @Override
    public @Nullable SourceFrame next() {
        while (!Thread.currentThread().isInterrupted()) {
            try {
                if (connection == null) {
                    connection = connect.get();
                    live = !isFinite() || connection.isLive();
                    expectedFrames = live ? 0 : connection.expectedFrames();
                }
                SourceFrame frame = connection.next();
                if (frame != null) {
                    recovered();
                    return frame;
                } else if (isFinite()) {
                    if (live) {
                        LOG.info("{}: the server has ended the stream", name);
                    }
                    return null;
                }
                backOff("the stream ended");
            } catch (SourceException e) {
                boolean permanent = isFinite() || e.remedy() == SourceException.Remedy.NONE;
                if (permanent && !Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                // A recorder answers so for a camera that has gone, and the path is then not at fault.
                boolean gone = hasSentFrames && Causes.ofStatus(404).equals(e.getMessage());
                backOff(gone ? "the server no longer offers this stream (404)" : String.valueOf(e.getMessage()));
            }
        }
        return null;
    }

    private boolean isFinite() {
        return connection instanceof Connection known && known.isFinite();
    }

    private void recovered() {
        health.onFrame(live);
        if (!lastFailure.isEmpty() || (live && !hasSentFrames)) {
            LOG.info("{} is sending frames", name);
        }
        hasSentFrames = true;
        lastFailure = "";
        backoff = MIN_BACKOFF;
    }

    /** Warns once for each new cause, not once for each attempt. */
    private void backOff(String cause) {
        close();
        if (Thread.currentThread().isInterrupted()) {
            return;
        }
        health.onConnectionFailure(cause);
        if (!cause.equals(lastFailure)) {
            LOG.warn("{}: {}; trying again", name, cause);
        }
        lastFailure = cause;
        time.sleep(backoff);
        backoff = Collections.min(List.of(backoff.multipliedBy(2), MAX_BACKOFF));
    }

    @Override
    public boolean isLive() {
        return live;
    }

    @Override
    public Optional<CameraHealth> health() {
        return Optional.of(health);
    }

    @Override
    public long expectedFrames() {
        return expectedFrames;
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
    }
}
