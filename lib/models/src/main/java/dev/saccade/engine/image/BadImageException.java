package dev.saccade.engine.image;

/** A frame that is no usable image. The message says why, in words for the frame's sender. */
public final class BadImageException extends dev.saccade.media.BadImageException {
    /** The reason is a whole clause, such as "the frame is empty". */
    public BadImageException(String reason) {
        super(reason);
    }
}
