package dev.saccade.sink.output;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.MaskPngDecoder;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.protocol.ClassList;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/** Makes image files of a frame and its mask, for the viewer and for ROS. A workspace for one thread. */
public final class StillImages implements AutoCloseable {
    /** A JPEG decoder can divide each side by 2, 4 or 8. */
    private static final int MAX_JPEG_DIVISOR = 8;

    private final PictureScaler scaler = new PictureScaler();

    /** The size of a mask, which is that of its upright frame; null if it is no image. */
    public static @Nullable FrameSize sizeOf(byte[] mask) {
        try {
            ImageHeader header = ImageHeader.read(mask);
            return new FrameSize(header.width(), header.height());
        } catch (BadImageException e) {
            return null;
        }
    }

    /** The frame as a JPEG file of this size; null if it cannot be decoded. */
    public byte @Nullable [] imageJpeg(FrameImage image, FrameSize size) {
        try (Mat bgr = new Mat()) {
            return decode(image, size, bgr) ? ImageCodec.encodeJpeg(bgr) : null;
        }
    }

    /** The mask as a PNG file of this size; null if it cannot be decoded. */
    public static byte @Nullable [] maskPng(byte[] mask, FrameSize size) {
        try (Mat labels = new Mat()) {
            MaskPngDecoder.decode(mask, size.width(), size.height(), labels);
            return ImageCodec.encodePng(labels);
        } catch (BadImageException e) {
            return null;
        }
    }

    /** The frame, tinted with its classes' colours, as a JPEG file; null if it cannot be decoded. */
    byte @Nullable [] overlayJpeg(FrameImage image, Mat labels, @Nullable ClassList classes) {
        try (Mat bgr = new Mat()) {
            if (!decode(image, new FrameSize(labels.cols(), labels.rows()), bgr)) {
                return null;
            }
            Tint.apply(bgr, labels, classes);
            return ImageCodec.encodeJpeg(bgr);
        }
    }

    /** Overwrites {@code bgr} with the frame at this size, and says whether that worked. */
    boolean decode(FrameImage image, FrameSize size, Mat bgr) {
        try {
            if (image instanceof FrameImage.Video video) {
                scaler.toBgr(video.picture(), size.width(), size.height(), bgr);
                return true;
            }
            return decodeFile(((FrameImage.File) image).bytes(), size, bgr);
        } catch (BadImageException e) {
            return false;
        }
    }

    /**
     * Overwrites {@code bgr} with an image file at this size, and says whether that worked.
     *
     * @throws BadImageException if the file is of another format, or cut short
     */
    static boolean decodeFile(byte[] file, FrameSize size, Mat bgr) {
        ImageHeader header = ImageHeader.read(file);
        // The header's sides are those before the EXIF orientation is applied.
        int shrink = Math.max(header.width(), header.height()) / Math.max(size.width(), size.height());
        boolean decoded = header.jpeg()
                ? ImageCodec.decodeJpeg(file, Math.min(MAX_JPEG_DIVISOR, Integer.highestOneBit(shrink)), bgr)
                : ImageCodec.decodeColour(file, new BitDepth(), bgr);
        if (decoded) {
            // Bilinear scaling is much the faster, and passes over no pixel unless it more than halves a side.
            resize(bgr, size, bgr.cols() > 2 * size.width() ? opencv_imgproc.INTER_AREA : opencv_imgproc.INTER_LINEAR);
        }
        return decoded;
    }

    private static void resize(Mat image, FrameSize size, int interpolation) {
        if (image.cols() != size.width() || image.rows() != size.height()) {
            try (Size wanted = new Size(size.width(), size.height())) {
                opencv_imgproc.resize(image, image, wanted, 0, 0, interpolation);
            }
        }
    }

    @Override
    public void close() {
        scaler.close();
    }
}
