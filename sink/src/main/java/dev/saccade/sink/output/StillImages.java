package dev.saccade.sink.output;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.protocol.ClassList;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/** Makes image files of a frame and its mask, for the viewer and for ROS. A workspace for one thread. */
public final class StillImages implements AutoCloseable {
    /** Tinting works on this many rows at a time, so that it needs no second copy of a large frame. */
    private static final int STRIP_ROWS = 64;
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
            if (!ImageCodec.decodeGrey(mask, labels)) {
                return null;
            }
            resize(labels, size, opencv_imgproc.INTER_NEAREST_EXACT);
            return ImageCodec.encodePng(labels);
        }
    }

    /** The frame, tinted with its classes' colours, as a JPEG file; null if it or the mask cannot be decoded. */
    byte @Nullable [] overlayJpeg(FrameImage image, byte[] mask, @Nullable ClassList classes) {
        try (Mat labels = new Mat();
                Mat bgr = new Mat()) {
            if (!ImageCodec.decodeGrey(mask, labels)
                    || !decode(image, new FrameSize(labels.cols(), labels.rows()), bgr)) {
                return null;
            }
            tint(bgr, labels, classes);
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

    /** Blends each pixel with the colour of its class, in place. */
    static void tint(Mat image, Mat mask, @Nullable ClassList classes) {
        try (BytePointer table = new BytePointer(bgrPalette(classes));
                Mat palette = new Mat(1, Palette.SIZE, opencv_core.CV_8UC3, table);
                Mat colours = new Mat()) {
            for (int top = 0; top < image.rows(); top += STRIP_ROWS) {
                int bottom = Math.min(image.rows(), top + STRIP_ROWS);
                try (Mat pixels = image.rowRange(top, bottom);
                        Mat labels = mask.rowRange(top, bottom)) {
                    opencv_imgproc.cvtColor(labels, colours, opencv_imgproc.COLOR_GRAY2BGR);
                    opencv_core.LUT(colours, palette, colours);
                    opencv_core.addWeighted(pixels, 1 - Palette.OPACITY, colours, Palette.OPACITY, 0, pixels);
                }
            }
        }
    }

    private static byte[] bgrPalette(@Nullable ClassList classes) {
        byte[] bgr = new byte[3 * Palette.SIZE];
        for (int id = 0; id < Palette.SIZE; id++) {
            int rgb = Palette.rgb(classes, id);
            bgr[3 * id] = (byte) rgb;
            bgr[3 * id + 1] = (byte) (rgb >> 8);
            bgr[3 * id + 2] = (byte) (rgb >> 16);
        }
        return bgr;
    }

    @Override
    public void close() {
        scaler.close();
    }
}
