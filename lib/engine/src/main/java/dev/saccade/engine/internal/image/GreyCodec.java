package dev.saccade.engine.internal.image;

import dev.saccade.engine.image.Size;
import java.util.Optional;

/** Compresses grey images, with loss. Any thread may use it. */
public interface GreyCodec {
    /** The same image always gives the same bytes. */
    byte[] encode(GreyImage image);

    /** Returns the pixels of an image of a known size; empty if the bytes are damaged. */
    Optional<GreyImage> decode(byte[] encoded, Size size);
}
