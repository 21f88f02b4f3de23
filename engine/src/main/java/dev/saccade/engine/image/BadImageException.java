package dev.saccade.engine.image;

/** Bytes that are no usable image. The message says why, in words for the sender. */
public final class BadImageException extends IllegalArgumentException {
    BadImageException(String reason) {
        super(reason);
    }
}
