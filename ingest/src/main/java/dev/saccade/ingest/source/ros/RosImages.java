package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageContent;
import dev.saccade.media.ImageHeader;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosMessage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;

/** Turns the pixels of ROS images into image files. Encodings and formats are given in lower case. */
final class RosImages {
    private static final int NO_CONVERSION = -1;
    private static final Map<String, Layout> LAYOUTS = layouts();

    private record Layout(int channels, int bytes, int conversion) {}

    private RosImages() {}

    private static Map<String, Layout> layouts() {
        Map<String, Layout> layouts = new HashMap<>();
        for (int bytes = 1; bytes <= 2; bytes++) {
            int size = 8 * bytes;
            layouts.put("mono" + size, new Layout(1, bytes, NO_CONVERSION));
            layouts.put("bgr" + size, new Layout(3, bytes, NO_CONVERSION));
            layouts.put("rgb" + size, new Layout(3, bytes, opencv_imgproc.COLOR_RGB2BGR));
            layouts.put("bgra" + size, new Layout(4, bytes, opencv_imgproc.COLOR_BGRA2BGR));
            layouts.put("rgba" + size, new Layout(4, bytes, opencv_imgproc.COLOR_RGBA2BGR));
            layouts.put("bayer_rggb" + size, new Layout(1, bytes, opencv_imgproc.COLOR_BayerRGGB2BGR));
            layouts.put("bayer_bggr" + size, new Layout(1, bytes, opencv_imgproc.COLOR_BayerBGGR2BGR));
            layouts.put("bayer_gbrg" + size, new Layout(1, bytes, opencv_imgproc.COLOR_BayerGBRG2BGR));
            layouts.put("bayer_grbg" + size, new Layout(1, bytes, opencv_imgproc.COLOR_BayerGRBG2BGR));
            // What cv_bridge writes for an OpenCV image when it is given no encoding.
            layouts.put(size + "uc3", new Layout(3, bytes, NO_CONVERSION));
            layouts.put(size + "uc4", new Layout(4, bytes, opencv_imgproc.COLOR_BGRA2BGR));
        }
        // 16UC1 is depth.
        layouts.put("8uc1", new Layout(1, 1, NO_CONVERSION));
        List.of("yuv422", "uyvy")
                .forEach(name -> layouts.put(name, new Layout(2, 1, opencv_imgproc.COLOR_YUV2BGR_UYVY)));
        List.of("yuv422_yuy2", "yuyv")
                .forEach(name -> layouts.put(name, new Layout(2, 1, opencv_imgproc.COLOR_YUV2BGR_YUY2)));
        return Map.copyOf(layouts);
    }

    /**
     * compressed_image_transport writes a format as "ENCODING; png compressed TARGET". With no target, the file holds
     * the camera's samples as they were: a Bayer mosaic as a grey picture, and in a TIFF also red in the place of blue.
     * A file that cannot be read is returned as it is, so that the processor rejects it under its frame number.
     */
    static byte[] ofCompressed(byte[] file, String format, String encoding, BitDepth bitDepth) {
        Layout layout = LAYOUTS.get(encoding);
        boolean mosaic = encoding.startsWith("bayer_");
        boolean swapped = encoding.startsWith("rgb") && format.strip().endsWith("tiff compressed");
        try (Mat image = new Mat()) {
            if (layout == null || !(mosaic || swapped)) {
                return ImageFiles.forTopic(file, bitDepth);
            } else if (!ImageContent.isTiff(file)) {
                // This refuses a huge picture before it is decoded.
                ImageHeader.read(file);
            }
            if (!ImageCodec.decodeGreyOrColour(file, bitDepth, image)) {
                return file;
            } else if (image.channels() == 1) {
                return encode(image, mosaic ? layout.conversion() : NO_CONVERSION);
            }
            return encode(image, swapped ? opencv_imgproc.COLOR_RGB2BGR : NO_CONVERSION);
        } catch (BadImageException e) {
            return file;
        }
    }

    static byte[] ofRaw(RosMessage.Image raw, String encoding, BitDepth bitDepth) throws RosFormatException {
        if (Math.max(raw.width(), raw.height()) > ImageHeader.MAX_SIDE) {
            throw new RosFormatException("an image of " + raw.width() + "x" + raw.height() + " is too large");
        }
        PlanarYuv planar = PlanarYuv.BY_ENCODING.get(encoding);
        if (planar != null) {
            try (Mat image = planar.toBgr(raw)) {
                return ImageCodec.encodeJpeg(image);
            }
        }
        Layout layout = LAYOUTS.get(encoding);
        if (layout == null) {
            throw new RosFormatException(
                    "the encoding '" + raw.encoding()
                            + "' cannot be read; use rgb8, bgr8, rgba8, bgra8, mono8, mono16, yuyv, uyvy, nv12, nv21, nv24 or Bayer");
        }
        boolean pairs = layout.channels() == 2;
        if ((long) raw.width() * layout.channels() * layout.bytes() > raw.step() || (pairs && raw.width() % 2 != 0)) {
            throw new RosFormatException("an image of " + raw.width() + "x" + raw.height() + " in " + encoding
                    + " does not fit its rows of " + raw.step() + " bytes");
        }
        if (layout.bytes() == 1) {
            try (BytePointer data = new BytePointer(raw.data());
                    Mat image = new Mat(
                            raw.height(), raw.width(), opencv_core.CV_8UC(layout.channels()), data, raw.step())) {
                return encode(image, layout.conversion());
            }
        }
        // Alpha is left out, because an opaque pixel has 65535 there whatever the camera's depth.
        int channels = Math.min(3, layout.channels());
        int conversion = layout.channels() < 4
                ? layout.conversion()
                : encoding.startsWith("rgb") ? opencv_imgproc.COLOR_RGB2BGR : NO_CONVERSION;
        try (ShortPointer data = new ShortPointer(samples(raw, layout.channels(), channels));
                Mat sixteenBit = new Mat(raw.height(), raw.width(), opencv_core.CV_16UC(channels), data);
                Mat image = new Mat()) {
            bitDepth.reduce(sixteenBit, image);
            return encode(image, conversion);
        }
    }

    private static byte[] encode(Mat image, int conversion) {
        if (conversion == NO_CONVERSION) {
            return ImageCodec.encodeJpeg(image);
        }
        try (Mat bgr = new Mat()) {
            opencv_imgproc.cvtColor(image, bgr, conversion);
            return ImageCodec.encodeJpeg(bgr);
        }
    }

    /** The first {@code kept} channels of every pixel of a 16-bit image, without the padding of its rows. */
    private static short[] samples(RosMessage.Image raw, int channels, int kept) {
        ByteBuffer bytes =
                ByteBuffer.wrap(raw.data()).order(raw.bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        short[] samples = new short[raw.height() * raw.width() * kept];
        int next = 0;
        for (int row = 0; row < raw.height(); row++) {
            for (int column = 0; column < raw.width(); column++) {
                for (int channel = 0; channel < kept; channel++) {
                    samples[next++] = bytes.getShort(row * raw.step() + 2 * (column * channels + channel));
                }
            }
        }
        return samples;
    }
}
