package dev.saccade.engine.model;

import dev.saccade.engine.image.Size;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;

/** The picture on which a model is run to learn what its outputs are: a generated street, 480x360. */
final class TrialPicture {
    private TrialPicture() {}

    /** The picture, scaled to a size, as BGR bytes. */
    static byte[] pixels(Size size) {
        try (InputStream in = Objects.requireNonNull(TrialPicture.class.getResourceAsStream("trial.jpg"));
                Mat picture = new Mat();
                Mat scaled = new Mat();
                var target = new org.bytedeco.opencv.opencv_core.Size(size.width(), size.height())) {
            ImageCodec.decodeColour(in.readAllBytes(), new BitDepth(), picture);
            opencv_imgproc.resize(picture, scaled, target);
            byte[] bgr = new byte[3 * size.area()];
            try (BytePointer data = scaled.data()) {
                data.get(bgr);
            }
            return bgr;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
