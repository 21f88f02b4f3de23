package dev.saccade.ingest;

import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** Encodes frames for the topic. */
final class Jpeg {
    /** High enough that a network's answer does not change measurably. */
    private static final int QUALITY = 95;

    private Jpeg() {}

    static byte[] encode(Mat image) {
        try (BytePointer extension = new BytePointer(".jpg");
                BytePointer encoded = new BytePointer();
                IntPointer options = new IntPointer(opencv_imgcodecs.IMWRITE_JPEG_QUALITY, QUALITY)) {
            opencv_imgcodecs.imencode(extension, image, encoded, options);
            byte[] file = new byte[(int) encoded.limit()];
            encoded.get(file);
            return file;
        }
    }

    static byte[] encode(int width, int height, byte[] bgr) {
        try (BytePointer data = new BytePointer(bgr);
                Mat image = new Mat(height, width, opencv_core.CV_8UC3, data)) {
            return encode(image);
        }
    }

    /** Any image file that OpenCV reads, as JPEG; null if it does not. */
    static byte @Nullable [] convert(byte[] file) {
        if (file.length == 0) {
            return null;
        }
        try (BytePointer data = new BytePointer(file);
                Mat bytes = new Mat(1, file.length, opencv_core.CV_8UC1, data);
                Mat image = opencv_imgcodecs.imdecode(bytes, opencv_imgcodecs.IMREAD_COLOR)) {
            return image.empty() ? null : encode(image);
        }
    }
}
