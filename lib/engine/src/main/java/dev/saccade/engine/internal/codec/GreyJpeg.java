package dev.saccade.engine.internal.codec;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.GreyCodec;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.media.ImageCodec;
import java.util.Optional;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/** Keeps grey images as JPEG files. */
public final class GreyJpeg implements GreyCodec {
    /** Errors stay within a few levels, at about a tenth of the bytes. */
    private static final int QUALITY = 80;

    @Override
    public byte[] encode(GreyImage image) {
        try (BytePointer data = new BytePointer(image.pixels());
                Mat pixels = new Mat(image.size().height(), image.size().width(), opencv_core.CV_8UC1, data)) {
            return ImageCodec.encodeJpeg(pixels, QUALITY);
        }
    }

    @Override
    public Optional<GreyImage> decode(byte[] encoded, Size size) {
        try (Mat image = new Mat()) {
            return ImageCodec.decodeGrey(encoded, image) && size.equals(new Size(image.cols(), image.rows()))
                    ? Optional.of(new GreyImage(size, ImageCodec.samplesOf(image)))
                    : Optional.empty();
        }
    }
}
