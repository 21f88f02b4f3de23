package dev.saccade.media.video;

import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * How a decoded picture is made upright.
 *
 * @param rotation degrees to turn it clockwise: 0, 90, 180 or 270
 * @param mirrored whether left and right are then swapped
 */
public record Orientation(int rotation, boolean mirrored) {
    /** Of a picture that is shown as it is stored. */
    public static final Orientation UPRIGHT = new Orientation(0, false);

    /** Refuses any other angle. */
    public Orientation {
        if (rotation < 0 || rotation >= 360 || rotation % 90 != 0) {
            throw new IllegalArgumentException("the rotation must be 0, 90, 180 or 270, not " + rotation);
        }
    }

    /** FFmpeg's display matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y), so its signs give every turn and mirror. */
    public static Orientation ofDisplayMatrix(Pointer data) {
        IntPointer matrix = new IntPointer(data);
        boolean sideways = Math.abs(matrix.get(1)) > Math.abs(matrix.get(0));
        boolean flipX = matrix.get(sideways ? 3 : 0) < 0;
        boolean flipY = matrix.get(sideways ? 1 : 4) < 0;
        return new Orientation((sideways ? 90 : 0) + (flipY ? 180 : 0), sideways == (flipX == flipY));
    }

    /** Whether width and height change places. */
    public boolean isSideways() {
        return rotation % 180 != 0;
    }

    private boolean flipsY() {
        return rotation >= 180;
    }

    private boolean flipsX() {
        return isSideways() == (mirrored == flipsY());
    }

    /** Where a region of the upright picture, which has this size, lies before the picture is made upright. */
    Region undo(Region upright, int width, int height) {
        int left = flipsX() ? width - upright.left() - upright.width() : upright.left();
        int top = flipsY() ? height - upright.top() - upright.height() : upright.top();
        return isSideways()
                ? new Region(
                        /* left= */ top, /* top= */ left, /* width= */ upright.height(), /* height= */ upright.width())
                : new Region(left, top, upright.width(), upright.height());
    }

    /** Makes an image upright, in place. */
    public void apply(Mat image) {
        boolean flipY = flipsY();
        boolean flipX = flipsX();
        if (isSideways()) {
            opencv_core.transpose(image, image);
        }
        if (flipX || flipY) {
            opencv_core.flip(image, image, flipX && flipY ? -1 : flipX ? 1 : 0);
        }
    }
}
