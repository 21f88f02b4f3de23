package dev.saccade.ingest;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A recording played at its own speed, like a camera. */
final class Paced implements Source {
    private final Source recording;
    private final Pacer pacer;
    private @Nullable Long offsetNs;

    Paced(Source recording, Pacer pacer) {
        this.recording = recording;
        this.pacer = pacer;
    }

    @Override
    public @Nullable Shot next() {
        Shot shot = recording.next();
        if (shot != null && shot.captureNs() != null) {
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
        return recording.expectedFrames();
    }

    @Override
    public void close() {
        recording.close();
    }
}
