package dev.saccade.sink;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.protocol.ClassList;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** Tints a frame with the colours of its mask. A workspace for one thread. */
final class Overlay implements AutoCloseable {
    /** Enough colour to read the classes, and enough picture to judge them. */
    private static final double OPACITY = 0.45;

    private final Mat image = new Mat();
    private final Mat mask = new Mat();
    private final Mat colours = new Mat();
    private final Mat palette = new Mat(1, 256, opencv_core.CV_8UC3);

    /** Returns the tinted frame in BGR, good until the next call; or null if the frame or the mask is not to be had. */
    @Nullable
    Mat draw(Result result) {
        if (result.mask() == null || result.image().get().isEmpty()) {
            return null;
        }
        if (!ImageCodec.decodeColour(result.image().get().orElseThrow(), new BitDepth(), image)
                || !ImageCodec.decodeColour(result.mask(), new BitDepth(), mask)
                || image.cols() != mask.cols()
                || image.rows() != mask.rows()) {
            return null;
        }
        try (BytePointer data = palette.data()) {
            data.put(palette(result.classes()));
        }
        opencv_core.LUT(mask, palette, colours);
        opencv_core.addWeighted(image, 1 - OPACITY, colours, OPACITY, 0, image);
        return image;
    }

    /** BGR for every id. With no class list, ids get colours that at least differ; unknown is black. */
    private static byte[] palette(@Nullable ClassList classes) {
        byte[] bgr = new byte[3 * 256];
        for (int id = 0; id < 255; id++) {
            int rgb = classes != null && id < classes.colours().size()
                    ? Integer.parseInt(classes.colours().get(id), 1, 7, 16)
                    : (id + 1) * 0x5BD1E9;
            bgr[3 * id] = (byte) rgb;
            bgr[3 * id + 1] = (byte) (rgb >> 8);
            bgr[3 * id + 2] = (byte) (rgb >> 16);
        }
        return bgr;
    }

    @Override
    public void close() {
        List.of(image, mask, colours, palette).forEach(Mat::close);
    }
}
