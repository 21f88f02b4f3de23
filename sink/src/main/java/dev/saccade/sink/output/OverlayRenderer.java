package dev.saccade.sink.output;

import dev.saccade.media.BadImageException;
import dev.saccade.media.MaskPngDecoder;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import dev.saccade.protocol.ClassList;
import java.util.Optional;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** Draws the frames of overlay videos in YUV, at the size that is encoded. A workspace for one thread. */
final class OverlayRenderer implements AutoCloseable {
    private final PictureScaler scaler = new PictureScaler();
    private final YuvImage canvas = new YuvImage();
    private final MaskPngDecoder masks = new MaskPngDecoder();
    private final Mat bgr = new Mat();
    private final Mat labels = new Mat();

    /**
     * Returns the tinted frame in limited range, which the next call overwrites; or nothing if the image or the mask
     * cannot be decoded.
     *
     * @param size with even sides
     * @param matrix that the video already has; null for the image's own
     */
    Optional<YuvImage> render(
            FrameImage image, byte[] mask, @Nullable ClassList classes, FrameSize size, @Nullable YuvMatrix matrix) {
        try {
            if (image instanceof FrameImage.Video video) {
                scaler.toYuv(video.picture(), size.width(), size.height(), matrix, canvas);
            } else if (StillImages.decodeFile(((FrameImage.File) image).bytes(), size, bgr)) {
                canvas.setFromBgr(bgr, matrix);
            } else {
                return Optional.empty();
            }
            labels.create(size.height(), size.width(), opencv_core.CV_8UC1);
            try (BytePointer data = labels.data()) {
                data.put(masks.decode(mask, size.width(), size.height()));
            }
            Tint.apply(canvas, labels, classes);
            return Optional.of(canvas);
        } catch (BadImageException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        scaler.close();
        canvas.close();
        bgr.close();
        labels.close();
    }
}
