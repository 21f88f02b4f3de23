package dev.saccade.sink.output;

import dev.saccade.media.video.YuvImage;
import dev.saccade.protocol.ClassList;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/** Blends each pixel of an image with the colour of its class, in place. The labels have the image's size. */
final class Tint {
    /** It works on this many rows at a time, so that it needs no second copy of a large frame. */
    private static final int STRIP_ROWS = 64;

    private static final int BLACK = 16;
    private static final int NO_COLOUR = 128;
    private static final int LUMA_RANGE = 219;
    private static final int CHROMA_RANGE = 224;

    private Tint() {}

    static void apply(Mat bgr, Mat labels, @Nullable ClassList classes) {
        byte[] colours = new byte[Integer.BYTES * Palette.SIZE];
        for (int at = 0; at < colours.length; at++) {
            colours[at] = (byte) (Palette.rgb(classes, at / Integer.BYTES) >> (Byte.SIZE * (at % Integer.BYTES)));
        }
        blend(bgr, 1, 0, labels, colours);
    }

    /** Leaves the image in the limited range of video. YUV is an affine function of RGB, so each plane blends alone. */
    static void apply(YuvImage image, Mat labels, @Nullable ClassList classes) {
        try (Mat chromaLabels = new Mat(labels.rows() / 2, labels.cols() / 2, opencv_core.CV_8UC1);
                Size half = chromaLabels.size()) {
            opencv_imgproc.resize(labels, chromaLabels, half, 0, 0, opencv_imgproc.INTER_NEAREST);
            for (int plane = 0; plane < 3; plane++) {
                int range = plane == 0 ? LUMA_RANGE : CHROMA_RANGE;
                int zero = plane == 0 ? BLACK : NO_COLOUR;
                byte[] colours = new byte[Palette.SIZE];
                for (int id = 0; id < colours.length; id++) {
                    colours[id] =
                            (byte) Math.round(zero + range * image.matrix().component(plane, Palette.rgb(classes, id)));
                }
                double gain = image.isFullRange() ? range / 255.0 : 1;
                int sourceZero = plane == 0 && image.isFullRange() ? 0 : zero;
                try (Mat samples = image.view(plane)) {
                    blend(samples, gain, zero - gain * sourceZero, plane == 0 ? labels : chromaLabels, colours);
                }
            }
        }
    }

    /**
     * Blends {@code gain * sample + offset} with its class's colour.
     *
     * @param colours by class id, one value for an image of one channel, and for BGR those three and a spare byte
     */
    private static void blend(Mat image, double gain, double offset, Mat labels, byte[] colours) {
        double kept = 1 - Palette.OPACITY;
        try (BytePointer data = new BytePointer(colours);
                Mat table = new Mat(
                        1, Palette.SIZE, image.channels() == 1 ? opencv_core.CV_8UC1 : opencv_core.CV_32SC1, data);
                Mat words = new Mat();
                Mat painted = new Mat()) {
            for (int top = 0; top < image.rows(); top += STRIP_ROWS) {
                int bottom = Math.min(image.rows(), top + STRIP_ROWS);
                try (Mat pixels = image.rowRange(top, bottom);
                        Mat ids = labels.rowRange(top, bottom)) {
                    if (image.channels() == 1) {
                        opencv_core.LUT(ids, table, painted);
                    } else {
                        // One look-up for a whole colour is faster than one for each channel.
                        opencv_core.LUT(ids, table, words);
                        try (Mat bgra = new Mat(words.rows(), words.cols(), opencv_core.CV_8UC4, words.data())) {
                            opencv_imgproc.cvtColor(bgra, painted, opencv_imgproc.COLOR_BGRA2BGR);
                        }
                    }
                    opencv_core.addWeighted(pixels, kept * gain, painted, Palette.OPACITY, kept * offset, pixels);
                }
            }
        }
    }
}
