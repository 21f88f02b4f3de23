package dev.saccade.media;

/** Bytes that are no usable image. The message says why, in words for the sender. */
public class BadImageException extends IllegalArgumentException {
    /** The reason is a whole clause, such as "the frame is empty". */
    public BadImageException(String reason) {
        super(reason);
    }
}
