package dev.saccade.ingest;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Plays a recording at its own speed, like a camera. A source that turns out to be live passes through unchanged. */
final class Paced implements Source {
    private final Source source;
    private final Pacer pacer;
    /** The clock's time minus the recording's, fixed at the first frame. */
    private @Nullable Long offsetNs;

    Paced(Source source, Pacer pacer) {
        this.source = source;
        this.pacer = pacer;
    }

    @Override
    public @Nullable Shot next() {
        Shot shot = source.next();
        if (shot != null && shot.captureNs() != null && !source.isLive()) {
            if (offsetNs == null) {
                offsetNs = pacer.nanos() - shot.captureNs();
            }
            pacer.sleep(Duration.ofNanos(shot.captureNs() + offsetNs - pacer.nanos()));
        }
        return shot;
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
