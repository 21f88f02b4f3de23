package dev.saccade.ingest.source.ros;

import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosMessage;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Rect;

/**
 * An 8-bit YUV encoding in which the colour follows a plane of brightness, as Video4Linux defines them.
 *
 * @param across how many pixels side by side share a sample of colour
 * @param down how many above each other do
 * @param interleaved whether U and V take turns in one plane, or have one each
 */
record PlanarYuv(int across, int down, boolean interleaved, boolean vFirst) {
    static final Map<String, PlanarYuv> BY_ENCODING = Map.of(
            "nv12", new PlanarYuv(2, 2, true, false),
            "nv21", new PlanarYuv(2, 2, true, true),
            "nv16", new PlanarYuv(2, 1, true, false),
            "nv61", new PlanarYuv(2, 1, true, true),
            "nv24", new PlanarYuv(1, 1, true, false),
            "nv42", new PlanarYuv(1, 1, true, true),
            "i420", new PlanarYuv(2, 2, false, false),
            "yuv420", new PlanarYuv(2, 2, false, false),
            "yv12", new PlanarYuv(2, 2, false, true));

    /** Returns BGR pixels, which the caller closes. */
    Mat toBgr(RosMessage.Image raw) throws RosFormatException {
        int width = raw.width() + raw.width() % 2;
        int height = raw.height() + raw.height() % 2;
        try (BytePointer data = new BytePointer(toNv12(raw, width, height));
                Mat nv12 = new Mat(height / 2 * 3, width, opencv_core.CV_8UC1, data);
                Mat bgr = new Mat();
                Rect picture = new Rect(0, 0, raw.width(), raw.height())) {
            opencv_imgproc.cvtColor(nv12, bgr, opencv_imgproc.COLOR_YUV2BGR_NV12);
            return new Mat(bgr, picture);
        }
    }

    /** The frame will be a JPEG file, which keeps no more colour than NV12 does. */
    private byte[] toNv12(RosMessage.Image raw, int width, int height) throws RosFormatException {
        int stride = stride(raw);
        byte[] from = raw.data();
        byte[] nv12 = new byte[width * height / 2 * 3];
        for (int row = 0; row < raw.height(); row++) {
            System.arraycopy(from, row * stride, nv12, row * width, raw.width());
        }
        int sampleStep = interleaved ? 2 : 1;
        int rowStep = sampleStep * ceilDiv(stride, across);
        int toSecond = interleaved ? 1 : rowStep * ceilDiv(raw.height(), down);
        int to = width * height;
        for (int y = 0; y < height; y += 2) {
            int row = stride * raw.height() + y / down * rowStep;
            for (int x = 0; x < width; x += 2) {
                int first = row + x / across * sampleStep;
                nv12[to++] = from[vFirst ? first + toSecond : first];
                nv12[to++] = from[vFirst ? first : first + toSecond];
            }
        }
        return nv12;
    }

    /** The bytes in a row of brightness. Some drivers give a step that counts the colour too, and have no padding. */
    private int stride(RosMessage.Image raw) throws RosFormatException {
        if (bytes(raw.step(), raw.height()) <= raw.data().length) {
            return raw.step();
        } else if (bytes(raw.width(), raw.height()) == raw.data().length) {
            return raw.width();
        }
        throw new RosFormatException("an image of " + raw.width() + "x" + raw.height() + " in " + raw.encoding()
                + " with rows of " + raw.step() + " bytes needs " + bytes(raw.step(), raw.height())
                + " bytes of data, but has " + raw.data().length);
    }

    private long bytes(int stride, int height) {
        return (long) stride * height + 2L * ceilDiv(stride, across) * ceilDiv(height, down);
    }

    private static int ceilDiv(int value, int divisor) {
        return (value + divisor - 1) / divisor;
    }
}
