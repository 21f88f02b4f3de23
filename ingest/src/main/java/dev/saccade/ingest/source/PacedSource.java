package dev.saccade.ingest.source;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Plays a recording at its own speed, like a camera. A source that turns out to be live passes through unchanged. */
public final class PacedSource implements Source {
    private final Source source;
    private final TimeSource time;
    /** The clock's time minus the recording's, fixed at the first frame. */
    private @Nullable Long offsetNs;

    /** Takes over the recording. */
    public PacedSource(Source source, TimeSource time) {
        this.source = source;
        this.time = time;
    }

    @Override
    public @Nullable SourceFrame next() {
        SourceFrame frame = source.next();
        if (frame != null && frame.captureNs() != null && !source.isLive()) {
            if (offsetNs == null) {
                offsetNs = time.nanos() - frame.captureNs();
            }
            time.sleep(Duration.ofNanos(frame.captureNs() + offsetNs - time.nanos()));
        }
        return frame;
    }

    @Override
    public boolean isLive() {
        return true;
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
