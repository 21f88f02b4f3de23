package dev.saccade.ingest.source;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plays a recording at its own speed, like a camera. A source that turns out to be live passes through unchanged. */
public final class PacedSource implements Source {
    private final Source source;
    private final TimeSource time;
    /** The clock's time minus the recording's, fixed at the first frame. */
    private @Nullable Long offsetNs;

    private boolean wasLive;
    private boolean readsAhead;
    private @Nullable SourceFrame following;
    private @Nullable SourceException failure;

    /** Takes over the recording. */
    public PacedSource(Source source, TimeSource time) {
        this.source = source;
        this.time = time;
    }

    @Override
    public @Nullable SourceFrame next() {
        if (failure != null) {
            throw failure;
        }
        SourceFrame frame = readsAhead ? following : source.next();
        if (frame == null || source.isLive()) {
            wasLive = true;
            return frame;
        } else if (wasLive) {
            // It has proved to be a recording, and has just been played like a camera.
            return null;
        }
        readAhead();
        Long dueNs = frame.dueNs();
        if (dueNs != null) {
            if (offsetNs == null) {
                offsetNs = time.nanos() - dueNs;
            }
            time.sleep(Duration.ofNanos(dueNs + offsetNs - time.nanos()));
        }
        return frame;
    }

    /** Finds out whether the frame in hand is the last. A failure is kept until that frame has been given. */
    private void readAhead() {
        readsAhead = true;
        following = null;
        try {
            following = source.next();
        } catch (SourceException e) {
            failure = e;
        }
    }

    @Override
    public boolean isAtEnd() {
        return readsAhead && following == null;
    }

    @Override
    public boolean isLive() {
        return true;
    }

    @Override
    public boolean isPaced() {
        return !source.isLive();
    }

    @Override
    public Optional<CameraHealth> health() {
        return source.health();
    }

    @Override
    public long expectedFrames() {
        return source.expectedFrames();
    }

    @Override
    public void close() {
        source.close();
    }
}
