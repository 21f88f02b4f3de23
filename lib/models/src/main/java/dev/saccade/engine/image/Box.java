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

    /** Whether it holds a pixel. */
    public boolean contains(int x, int y) {
        return x >= left && x < right() && y >= top && y < bottom();
    }

    /** With a margin on every side, as far as an image of some size reaches. */
    public Box grow(int margin, Size image) {
        int newLeft = Math.max(0, left - margin);
        int newTop = Math.max(0, top - margin);
        return new Box(
                newLeft,
                newTop,
                Math.min(image.width(), right() + margin) - newLeft,
                Math.min(image.height(), bottom() + margin) - newTop);
    }

    /** The same part of an image that is scaled from one size to another, to the nearest pixel. It has at least one. */
    public Box rescale(Size from, Size to) {
        int newLeft = Math.min(to.width() - 1, rescale(left, from.width(), to.width()));
        int newTop = Math.min(to.height() - 1, rescale(top, from.height(), to.height()));
        return new Box(
                newLeft,
                newTop,
                Math.max(1, rescale(right(), from.width(), to.width()) - newLeft),
                Math.max(1, rescale(bottom(), from.height(), to.height()) - newTop));
    }

    private static int rescale(int position, int from, int to) {
        return (int) Math.round((double) position * to / from);
    }

    /** Width and height. */
    public Size size() {
        return new Size(width, height);
    }
}
