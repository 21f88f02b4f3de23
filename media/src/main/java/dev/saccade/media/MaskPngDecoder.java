package dev.saccade.media;

import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;

/** Reads a mask from an 8-bit grey PNG file, at any size. A workspace for one thread. */
public final class MaskPngDecoder {
    private static final int BIT_DEPTH_OFFSET = 24;
    private static final int COLOUR_TYPE_OFFSET = 25;

    private byte[] labels = new byte[0];

    /**
     * Returns the mask's labels, row by row, scaled by nearest neighbour to {@code width} x {@code height}. The array
     * has exactly that many, and the next call overwrites it.
     *
     * @throws BadImageException if the file is no 8-bit grey PNG, or is damaged
     */
    public byte[] decode(byte[] png, int width, int height) {
        if (ImageHeader.read(png).jpeg() || png[BIT_DEPTH_OFFSET] != 8 || png[COLOUR_TYPE_OFFSET] != 0) {
            throw new BadImageException("the mask is not an 8-bit grey PNG image");
        }
        if (labels.length != width * height) {
            labels = new byte[width * height];
        }
        try (Mat mask = new Mat();
                Mat scaled = new Mat();
                Size size = new Size(width, height)) {
            if (!ImageCodec.decodeGrey(png, mask)) {
                throw new BadImageException("the mask's PNG image is damaged");
            }
            opencv_imgproc.resize(mask, scaled, size, 0, 0, opencv_imgproc.INTER_NEAREST_EXACT);
            try (BytePointer data = scaled.data()) {
                data.get(labels);
            }
        }
        return labels;
    }
}
