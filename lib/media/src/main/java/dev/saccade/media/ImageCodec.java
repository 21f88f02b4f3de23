package dev.saccade.media;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;

/** Decodes and encodes image files. A decoded image is upright, as its EXIF orientation says, and has 8-bit samples. */
public final class ImageCodec {
    /** High enough that a network's answer does not change measurably. */
    private static final int JPEG_QUALITY = 95;
    /** The format, width, height and largest value of a grey or colour PNM file, with its comments removed. */
    private static final Pattern PNM_HEADER = Pattern.compile("P[2356]\\s+\\d+\\s+\\d+\\s+(\\d{1,5})\\s");
    /** Far more than a PNM header takes, comments included. */
    private static final int MAX_PNM_HEADER_BYTES = 4096;

    private static final int WHITE_16_BIT = 65_535;

    private ImageCodec() {}

    /**
     * Overwrites {@code into} with the BGR pixels of any file that OpenCV reads, and says whether that worked.
     *
     * @param depth of the file's camera; a 16-bit file may raise it
     */
    public static boolean decodeColour(byte[] file, BitDepth depth, Mat into) {
        if (!mayBeSixteenBit(file)) {
            return decode(file, opencv_imgcodecs.IMREAD_COLOR, into);
        }
        if (!decodeGreyOrColour(file, depth, into)) {
            return false;
        }
        if (into.channels() == 1) {
            opencv_imgproc.cvtColor(into, into, opencv_imgproc.COLOR_GRAY2BGR);
        }
        return true;
    }

    /** The same for a JPEG file, with each side divided by 1, 2, 4 or 8, which saves much of the work. */
    public static boolean decodeJpeg(byte[] file, int divisor, Mat into) {
        int flags = switch (divisor) {
            case 8 -> opencv_imgcodecs.IMREAD_REDUCED_COLOR_8;
            case 4 -> opencv_imgcodecs.IMREAD_REDUCED_COLOR_4;
            case 2 -> opencv_imgcodecs.IMREAD_REDUCED_COLOR_2;
            default -> opencv_imgcodecs.IMREAD_COLOR;
        };
        return decode(file, flags, into);
    }

    /** Overwrites {@code into} with an 8-bit grey file, such as a mask, and says whether that worked. */
    public static boolean decodeGrey(byte[] file, Mat into) {
        return decode(file, opencv_imgcodecs.IMREAD_GRAYSCALE, into);
    }

    /** Returns a 16-bit PNG file as an 8-bit one. Any other file, or a damaged one, is returned as it is. */
    public static byte[] toEightBitPng(byte[] file, BitDepth depth) {
        if (!ImageHeader.isSixteenBitPng(file)) {
            return file;
        }
        try (Mat image = new Mat()) {
            ImageHeader.read(file);
            return decodeGreyOrColour(file, depth, image) ? encodePng(image) : file;
        } catch (BadImageException e) {
            return file;
        }
    }

    /** Whether a file that starts with these bytes is a 16-bit PNG or PNM, or a TIFF of any depth. */
    static boolean mayBeSixteenBit(byte[] file) {
        return ImageContent.isTiff(file) || ImageHeader.isSixteenBitPng(file) || pnmWhite(file) > 255;
    }

    /** As {@link #decodeColour}, but a grey file gives one channel. */
    public static boolean decodeGreyOrColour(byte[] file, BitDepth depth, Mat into) {
        return withNativeCopy(file, copy -> decodeToEightBits(copy, pnmWhite(file), depth, into));
    }

    /** {@code white} is the largest value that the file states, or 0. */
    static boolean decodeToEightBits(Mat file, int white, BitDepth depth, Mat into) {
        try (Mat stored = new Mat()) {
            if (!decode(file, opencv_imgcodecs.IMREAD_ANYCOLOR | opencv_imgcodecs.IMREAD_ANYDEPTH, stored)) {
                return false;
            }
            if (stored.depth() == opencv_core.CV_16S) {
                stored.convertTo(stored, opencv_core.CV_16U);
            }
            // Programs write 65535 as the maximum of any 16-bit PNM, so that value says nothing about the camera.
            if (stored.depth() == opencv_core.CV_8U) {
                stored.copyTo(into);
            } else if (stored.depth() != opencv_core.CV_16U) {
                return decode(file, opencv_imgcodecs.IMREAD_COLOR, into);
            } else if (white > 0 && white < WHITE_16_BIT) {
                BitDepth.reduce(stored, white, into);
            } else {
                depth.reduce(stored, into);
            }
            return true;
        }
    }

    /** The largest value that a PNM file states, or 0 for any other file. */
    private static int pnmWhite(byte[] file) {
        if (file.length == 0 || file[0] != 'P') {
            return 0;
        }
        String start = new String(file, 0, Math.min(file.length, MAX_PNM_HEADER_BYTES), ISO_8859_1);
        Matcher header = PNM_HEADER.matcher(start.replaceAll("#[^\r\n]*", ""));
        return header.lookingAt() ? Integer.parseInt(header.group(1)) : 0;
    }

    static boolean decode(byte[] file, int flags, Mat into) {
        return withNativeCopy(file, copy -> decode(copy, flags, into));
    }

    private static boolean decode(Mat file, int flags, Mat into) {
        try (Mat decoded = opencv_imgcodecs.imdecode(file, flags, into)) {
            return !decoded.empty();
        }
    }

    /** A JPEG file that is cut short fails. */
    private static boolean withNativeCopy(byte[] file, Predicate<Mat> decoder) {
        byte[] bytes = ImageHeader.isJpeg(file) ? JpegScans.normalised(file) : file;
        if (bytes.length == 0) {
            return false;
        }
        try (BytePointer data = new BytePointer(bytes);
                Mat copy = new Mat(1, bytes.length, opencv_core.CV_8UC1, data)) {
            return decoder.test(copy);
        }
    }

    /** Copies the samples of an 8-bit image that is not a view of another to a new array, row by row. */
    public static byte[] samplesOf(Mat image) {
        byte[] samples = new byte[image.channels() * image.cols() * image.rows()];
        try (BytePointer data = image.data()) {
            data.get(samples);
        }
        return samples;
    }

    /** Encodes a grey or BGR image. */
    public static byte[] encodeJpeg(Mat image) {
        return encodeJpeg(image, JPEG_QUALITY);
    }

    /** The same at a quality from 0 to 100. */
    public static byte[] encodeJpeg(Mat image, int quality) {
        return encode(".jpg", image, opencv_imgcodecs.IMWRITE_JPEG_QUALITY, quality);
    }

    /** Encodes pixels that are blue, green and red, row by row. */
    public static byte[] encodeJpeg(int width, int height, byte[] bgr) {
        try (BytePointer data = new BytePointer(bgr);
                Mat image = new Mat(height, width, opencv_core.CV_8UC3, data)) {
            return encodeJpeg(image);
        }
    }

    /** Encodes a grey or BGR image without loss, with settings chosen for speed. */
    public static byte[] encodePng(Mat image) {
        return encode(
                ".png",
                image,
                opencv_imgcodecs.IMWRITE_PNG_COMPRESSION,
                1,
                opencv_imgcodecs.IMWRITE_PNG_STRATEGY,
                opencv_imgcodecs.IMWRITE_PNG_STRATEGY_RLE,
                opencv_imgcodecs.IMWRITE_PNG_FILTER,
                opencv_imgcodecs.IMWRITE_PNG_FILTER_UP);
    }

    private static byte[] encode(String extension, Mat image, int... options) {
        try (BytePointer format = new BytePointer(extension);
                BytePointer encoded = new BytePointer();
                IntPointer parameters = new IntPointer(options)) {
            opencv_imgcodecs.imencode(format, image, encoded, parameters);
            byte[] file = new byte[(int) encoded.limit()];
            encoded.get(file);
            return file;
        }
    }
}
