package dev.saccade.sink.output;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.protocol.ClassList;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/** A frame and its mask, decoded into native memory that closing frees. */
public final class MaskedFrame implements AutoCloseable {
    /** Enough colour to read the classes, and enough picture to judge them. */
    private static final double OPACITY = 0.45;
    /** Tinting works on this many rows at a time, so that it needs no second copy of a large frame. */
    private static final int STRIP_ROWS = 64;

    private final Mat image = new Mat();
    private final Mat mask = new Mat();

    private MaskedFrame() {}

    /**
     * Returns null if the result has no frame or no mask, or if they cannot be decoded or differ in size.
     *
     * @param maxSide a frame with a longer side is scaled down to this, with its mask
     */
    public static @Nullable MaskedFrame decode(Result result, int maxSide) {
        byte[] mask = result.mask();
        byte[] image = mask == null ? null : result.image().get().orElse(null);
        if (mask == null || image == null) {
            return null;
        }
        MaskedFrame frame = new MaskedFrame();
        if (frame.load(image, mask, maxSide)) {
            return frame;
        }
        frame.close();
        return null;
    }

    private boolean load(byte[] imageFile, byte[] maskFile, int maxSide) {
        if (!ImageCodec.decodeGrey(maskFile, mask)) {
            return false;
        }
        int width = mask.cols();
        int height = mask.rows();
        double scale = Math.min(1, (double) maxSide / Math.max(width, height));
        try (Size size =
                new Size((int) Math.max(1, Math.round(scale * width)), (int) Math.max(1, Math.round(scale * height)))) {
            if (scale < 1) {
                opencv_imgproc.resize(mask, mask, size, 0, 0, opencv_imgproc.INTER_NEAREST_EXACT);
            }
            if (!ImageCodec.decodeColour(imageFile, new BitDepth(), image)
                    || image.cols() != width
                    || image.rows() != height) {
                return false;
            }
            if (scale < 1) {
                opencv_imgproc.resize(image, image, size, 0, 0, opencv_imgproc.INTER_AREA);
            }
            return true;
        }
    }

    int width() {
        return image.cols();
    }

    int height() {
        return image.rows();
    }

    /** The frame as a JPEG file. */
    public byte[] imageJpeg() {
        return ImageCodec.encodeJpeg(image);
    }

    /** The mask as a PNG file. */
    public byte[] maskPng() {
        return ImageCodec.encodePng(mask);
    }

    /** Blends each pixel with the colour of its class, in place, and returns the frame in BGR. */
    Mat tint(@Nullable ClassList classes) {
        try (BytePointer table = new BytePointer(palette(classes));
                Mat palette = new Mat(1, 256, opencv_core.CV_8UC3, table);
                Mat colours = new Mat()) {
            for (int top = 0; top < height(); top += STRIP_ROWS) {
                int bottom = Math.min(height(), top + STRIP_ROWS);
                try (Mat pixels = image.rowRange(top, bottom);
                        Mat labels = mask.rowRange(top, bottom)) {
                    opencv_imgproc.cvtColor(labels, colours, opencv_imgproc.COLOR_GRAY2BGR);
                    opencv_core.LUT(colours, palette, colours);
                    opencv_core.addWeighted(pixels, 1 - OPACITY, colours, OPACITY, 0, pixels);
                }
            }
        }
        return image;
    }

    /** BGR for every class id. An id with no listed colour gets an arbitrary one, and 255, for unknown, is black. */
    private static byte[] palette(@Nullable ClassList classes) {
        byte[] bgr = new byte[3 * 256];
        for (int id = 0; id < 255; id++) {
            int rgb = classes != null && id < classes.colours().size()
                    ? Integer.parseInt(classes.colours().get(id), 1, 7, 16)
                    : (id + 1) * 0x5BD1E9;
            bgr[3 * id] = (byte) rgb;
            bgr[3 * id + 1] = (byte) (rgb >> 8);
            bgr[3 * id + 2] = (byte) (rgb >> 16);
        }
        return bgr;
    }

    @Override
    public void close() {
        image.close();
        mask.close();
    }
}
