package dev.saccade.engine.image;

/** A frame that can scale itself, as a video decoder's can without first converting every pixel to RGB. */
public interface ScalableImage {
    /** Its full size, upright. The mask will have this size. */
    Size size();

    /** Overwrites the start of an array with the frame at a size: blue, green and red, row by row. */
    void scaleTo(Size size, byte[] bgr);

    /**
     * The same for a box of the full-size frame, which a model that has detail asks for. By default the whole frame is
     * scaled and the box copied from it, which takes far longer than scaling the box alone.
     */
    default void scaleTo(Box box, Size size, byte[] bgr) {
        Size whole = new Size((int) Math.ceil((double) size().width() * size.width() / box.width()), (int)
                Math.ceil((double) size().height() * size.height() / box.height()));
        byte[] all = new byte[3 * whole.area()];
        scaleTo(whole, all);
        Box place = box.rescale(size(), whole);
        int left = Math.min(place.left(), whole.width() - size.width());
        int top = Math.min(place.top(), whole.height() - size.height());
        for (int y = 0; y < size.height(); y++) {
            System.arraycopy(all, 3 * ((top + y) * whole.width() + left), bgr, 3 * y * size.width(), 3 * size.width());
        }
    }

    /**
     * Whether scaling a box takes time in proportion to the box. If so, the engine asks for a small copy of the frame
     * and for the boxes that the network is to see, and seldom for the whole frame at the working size.
     */
    default boolean scalesBoxesAlone() {
        return false;
    }

    /**
     * Overwrites the start of an array with any measure of the frame's brightness at a size, a byte a pixel. Detail
     * places outlines by it. By default it is the green of the scaled frame; a video decoder's luma costs far less.
     */
    default void scaleBrightnessTo(Size size, byte[] levels) {
        byte[] bgr = new byte[3 * size.area()];
        scaleTo(size, bgr);
        for (int at = 0; at < size.area(); at++) {
            levels[at] = bgr[3 * at + 1];
        }
    }
}
