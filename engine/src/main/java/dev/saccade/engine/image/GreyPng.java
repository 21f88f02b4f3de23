package dev.saccade.engine.image;

import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgcodecs;
import org.bytedeco.opencv.opencv_core.Mat;

/** Encodes any 8-bit grey picture as PNG; masks have a faster way in {@link MaskPng}. A workspace for one thread. */
public final class GreyPng implements AutoCloseable {
    private final Mat image = new Mat();
    private final Mat enlarged = new Mat();
    private final BytePointer extension = new BytePointer(".png");
    private final BytePointer encoded = new BytePointer();
    /** Rows are mostly like the row above, and what is left is largely runs. */
    private final IntPointer options = new IntPointer(
            opencv_imgcodecs.IMWRITE_PNG_COMPRESSION, 1,
            opencv_imgcodecs.IMWRITE_PNG_STRATEGY, opencv_imgcodecs.IMWRITE_PNG_STRATEGY_RLE,
            opencv_imgcodecs.IMWRITE_PNG_FILTER, opencv_imgcodecs.IMWRITE_PNG_FILTER_UP);

    /** Returns a new array that holds the file. */
    public byte[] encode(Size size, byte[] pixels) {
        return encode(size, pixels, size);
    }

    /** The same, scaled smoothly to another size. */
    public byte[] encode(Size size, byte[] pixels, Size scaled) {
        image.create(size.height(), size.width(), opencv_core.CV_8UC1);
        try (BytePointer data = image.data()) {
            data.put(pixels, 0, size.area());
        }
        opencv_imgcodecs.imencode(
                extension, scaled.equals(size) ? image : Frame.resize(image, enlarged, scaled), encoded, options);
        byte[] file = new byte[(int) encoded.limit()];
        encoded.get(file);
        encoded.limit(0);
        return file;
    }

    @Override
    public void close() {
        List.of(image, enlarged, extension, encoded, options).forEach(Pointer::close);
    }
}
