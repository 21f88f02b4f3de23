package dev.saccade.media.video;

import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;

/** A rectangle of a picture's pixels. */
public record Region(int left, int top, int width, int height) {
    static Region of(AVFrame frame) {
        return new Region(0, 0, frame.width(), frame.height());
    }

    /** The least region that holds this one, in a picture whose sides are multiplied by these factors. */
    Region scale(double across, double down) {
        int newLeft = (int) (left * across);
        int newTop = (int) (top * down);
        // Rounding errors must not reach past the picture's edge.
        return new Region(
                newLeft,
                newTop,
                (int) Math.ceil((left + width) * across - 1e-6) - newLeft,
                (int) Math.ceil((top + height) * down - 1e-6) - newTop);
    }

    /** The same pixels of an image, which the caller closes. */
    Mat in(Mat image) {
        try (Rect rect = new Rect(left, top, width, height)) {
            return new Mat(image, rect);
        }
    }
}
