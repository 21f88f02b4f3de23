package dev.saccade.ingest;

/** A source that cannot be read, or not to its end. The message names the cause and holds no password. */
public final class SourceException extends RuntimeException {
    /** A failure in these words. */
    public SourceException(String message) {
        super(message);
    }

    SourceException(String message, Throwable cause) {
        super(message, cause);
    }
}
