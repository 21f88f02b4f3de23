package dev.saccade.engine.model;

/** A model or card that cannot be used. The message names the cause and, where there is one, the fix. */
public final class ModelException extends IllegalArgumentException {
    /** A failure with no underlying exception. */
    public ModelException(String message) {
        super(message);
    }

    /** A failure that another exception caused. */
    public ModelException(String message, Throwable cause) {
        super(message, cause);
    }
}
