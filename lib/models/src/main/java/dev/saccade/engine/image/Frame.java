package dev.saccade.engine.image;

/** A frame's pixels, upright: at the model's working size, or at the camera's own for a probe finer than that. */
public interface Frame {
    /** Its size in pixels. */
    Size size();

    /**
     * Returns a box of the frame, scaled to a size: blue, green and red bytes, row by row. The array may be longer than
     * that, and the next call overwrites it.
     *
     * @param mirrored whether to flip it left to right
     */
    byte[] crop(Box box, Size size, boolean mirrored);
}
