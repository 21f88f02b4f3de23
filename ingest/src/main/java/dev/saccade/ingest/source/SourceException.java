package dev.saccade.ingest.source;

/** A source that cannot be read, or not to its end. Neither the message nor a cause holds any secret of an address. */
public final class SourceException extends RuntimeException {
    /** What is worth trying after a failure to open a network source. */
    public enum Remedy {
        /** The same request, after a pause. */
        RETRY,
        /** The server refused the request, so first another interpretation of the address, if it has one. */
        OTHER_INTERPRETATION,
        /** The server agreed to send video and none came, so first another transport, if it has one. */
        OTHER_TRANSPORT,
        /** Nothing: the source is a recording that cannot be read. */
        NONE
    }

    private final Remedy remedy;

    /** A failure with this message. */
    public SourceException(String message) {
        this(message, Remedy.RETRY);
    }

    public SourceException(String message, Remedy remedy) {
        super(message);
        this.remedy = remedy;
    }

    public SourceException(String message, Throwable cause) {
        super(message, cause);
        remedy = cause instanceof SourceException inner ? inner.remedy : Remedy.RETRY;
    }

    public Remedy remedy() {
        return remedy;
    }
}
