package dev.saccade.ros;

import java.io.IOException;

/** Bytes that are not what they claim to be, or stop too soon. The message says what is wrong. */
public final class RosFormatException extends IOException {
    /** A fault in these words. */
    public RosFormatException(String message) {
        super(message);
    }
}
