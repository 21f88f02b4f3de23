package dev.saccade.engine.model;

/** A model or card that cannot be used. The message names the cause and, where there is one, the fix. */
public final class ModelException extends IllegalArgumentException {
    ModelException(String message) {
        super(message);
    }

    ModelException(String message, Throwable cause) {
        super(message, cause);
    }
}
