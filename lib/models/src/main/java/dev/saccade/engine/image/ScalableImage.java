package dev.saccade.engine.image;

/** A frame that can scale itself, as a video decoder's can without first converting every pixel to RGB. */
public interface ScalableImage {
    /** Its full size, upright. The mask will have this size. */
    Size size();

    /** Overwrites the start of an array with the frame at a size: blue, green and red, row by row. */
    void scaleTo(Size size, byte[] bgr);
}
