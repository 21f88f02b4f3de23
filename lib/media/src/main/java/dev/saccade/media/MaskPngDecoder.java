package dev.saccade.media;

import java.util.Arrays;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;

/** Reads a mask from an 8-bit grey PNG file, at any size. A workspace for one thread. */
public final class MaskPngDecoder {
    /** In the header chunk, which comes first. */
    private static final int BIT_DEPTH_OFFSET = 24;

    private static final int COLOUR_TYPE_OFFSET = 25;

    private byte[] labels = new byte[0];

    /** The file that {@link #labels} shows. A fixed camera's masks often repeat. */
    private byte[] decoded = new byte[0];

    private int decodedWidth;

    /**
     * Returns the mask's labels, row by row, scaled by nearest neighbour to {@code width} x {@code height}. The array
     * has exactly that many, is for reading only, and the next call overwrites it.
     *
     * @throws BadImageException if the file is no 8-bit grey PNG, or is damaged
     */
    public byte[] decode(byte[] png, int width, int height) {
        if (width == decodedWidth && labels.length == width * height && Arrays.equals(png, decoded)) {
            return labels;
        }
        try (Mat mask = new Mat()) {
            decode(png, width, height, mask);
            if (labels.length != width * height) {
                labels = new byte[width * height];
            }
            try (BytePointer data = mask.data()) {
                data.get(labels);
            }
            decoded = png.clone();
            decodedWidth = width;
            return labels;
        }
    }

    /** The same into an image of one channel, which is overwritten. */
    public static void decode(byte[] png, int width, int height, Mat into) {
        // OpenCV would turn any other image into grey levels, which are not labels.
        if (ImageHeader.read(png).jpeg() || png[BIT_DEPTH_OFFSET] != 8 || png[COLOUR_TYPE_OFFSET] != 0) {
            throw new BadImageException("the mask is not an 8-bit grey PNG image");
        }
        if (!ImageCodec.decodeGrey(png, into)) {
            throw new BadImageException("the mask's PNG image is damaged");
        }
        try (Size size = new Size(width, height)) {
            opencv_imgproc.resize(into, into, size, 0, 0, opencv_imgproc.INTER_NEAREST_EXACT);
        }
    }
}
