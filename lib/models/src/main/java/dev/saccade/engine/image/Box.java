package dev.saccade.engine.image;

/** A rectangle of pixels or cells. */
public record Box(int left, int top, int width, int height) {
    /** All of an image. */
    public static Box of(Size size) {
        return new Box(0, 0, size.width(), size.height());
    }

    /** The column just past the box. */
    public int right() {
        return left + width;
    }

    /** The row just past the box. */
    public int bottom() {
        return top + height;
    }

    /** Width and height. */
    public Size size() {
        return new Size(width, height);
    }
}
