package dev.saccade.engine.image;

/** A width and a height, in pixels or cells. */
public record Size(int width, int height) {
    /** Width times height. */
    public int area() {
        return width * height;
    }

    /** Half of each side. */
    public Size half() {
        return new Size(width / 2, height / 2);
    }

    @Override
    public String toString() {
        return width + "x" + height;
    }
}
