package dev.saccade.engine.image;

import dev.saccade.media.ImageCodec;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/** Encodes any 8-bit grey picture as PNG; masks have a faster way in {@link MaskPng}. A workspace for one thread. */
public final class GreyPng implements AutoCloseable {
    private final Mat image = new Mat();
    private final Mat enlarged = new Mat();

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
        return ImageCodec.encodePng(scaled.equals(size) ? image : Frame.resize(image, enlarged, scaled));
    }

    @Override
    public void close() {
        List.of(image, enlarged).forEach(Pointer::close);
    }
}
