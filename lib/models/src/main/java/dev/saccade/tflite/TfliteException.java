package dev.saccade.tflite;

/** A TFLite file that is damaged, or cannot be imported. The message follows the file's name. */
public final class TfliteException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    TfliteException(String message) {
        super(message);
    }

    TfliteException(String message, Throwable cause) {
        super(message, cause);
    }
}
