package dev.saccade.ingest.source;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a network source.
 *
 * @param finite whether the end of these frames is the end of the source
 * @param disconnect closes what the frames came through
 */
public record NetworkConnection(Source frames, BooleanSupplier finite, Runnable disconnect)
        implements ReconnectingSource.Connection {
    @Override
    public @Nullable SourceFrame next() {
        return frames.next();
    }

    @Override
    public boolean isFinite() {
        return finite.getAsBoolean();
    }

    @Override
    public boolean isLive() {
        return frames.isLive();
    }

    @Override
    public long expectedFrames() {
        return frames.expectedFrames();
    }

    @Override
    public void close() {
        try {
            frames.close();
        } finally {
            disconnect.run();
        }
    }
}
