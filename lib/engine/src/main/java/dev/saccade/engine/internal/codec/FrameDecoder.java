package dev.saccade.engine.internal.codec;

import dev.saccade.engine.image.BadImageException;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.ImageHeader;
import java.util.function.UnaryOperator;
import org.bytedeco.opencv.opencv_core.Mat;

/** Checks a caller's frame, as a file or as pixels, and loads it into a {@link WorkingFrame}. */
public final class FrameDecoder {
    private FrameDecoder() {}

    /**
     * Decodes a JPEG or PNG file.
     *
     * @param depth of the file's camera; a 16-bit file may raise it
     * @param workingSize from the upright size to the one to work at
     * @param detail how many times finer than that the {@linkplain WorkingFrame#original original} may be asked for
     * @throws BadImageException if the bytes are no usable image
     */
    public static void decode(
            byte[] file, BitDepth depth, UnaryOperator<Size> workingSize, float detail, WorkingFrame into) {
        ImageHeader header = readHeader(file);
        Size stored = new Size(header.width(), header.height());
        Size working = workingSize.apply(stored);
        int reduction = header.jpeg() ? reduction(stored, working, 1) : 1;
        Mat pixels = into.inputBuffer();
        boolean decoded = header.jpeg()
                ? ImageCodec.decodeJpeg(file, reduction, pixels)
                : ImageCodec.decodeColour(file, depth, pixels);
        if (!decoded) {
            throw new BadImageException("the " + (header.jpeg() ? "JPEG" : "PNG") + " image is damaged");
        }
        boolean turnedByExif = pixels.cols() != reduced(stored.width(), reduction);
        Size source = turnedByExif ? new Size(/* width= */ stored.height(), /* height= */ stored.width()) : stored;
        into.scaleInput(source, workingSize.apply(source));
        int finer = header.jpeg() ? reduction(stored, working, detail) : 1;
        if (finer < reduction) {
            into.decodeOriginalWith(original -> ImageCodec.decodeJpeg(file, finer, original));
        }
    }

    /** The same for a file that is not part of a sequence, and needs no detail. */
    public static void decode(byte[] file, UnaryOperator<Size> workingSize, WorkingFrame into) {
        decode(file, new BitDepth(), workingSize, 1, into);
    }

    /**
     * Loads pixels: blue, green and red, row by row.
     *
     * @throws BadImageException if they are not of this size, or it is too large
     */
    public static void load(Size size, byte[] bgr, UnaryOperator<Size> workingSize, WorkingFrame into) {
        if (size.width() < 1
                || size.height() < 1
                || Math.max(size.width(), size.height()) > ImageHeader.MAX_SIDE
                || bgr.length != 3L * size.width() * size.height()) {
            throw new BadImageException(bgr.length + " bytes are not a BGR image of " + size + ", or a side is over "
                    + ImageHeader.MAX_SIDE);
        }
        into.load(size, bgr, workingSize);
    }

    /**
     * Loads a frame that scales itself.
     *
     * @throws BadImageException if it is empty or too large
     */
    public static void load(ScalableImage image, UnaryOperator<Size> workingSize, WorkingFrame into) {
        Size size = image.size();
        if (Math.min(size.width(), size.height()) < 1
                || Math.max(size.width(), size.height()) > ImageHeader.MAX_SIDE
                || (long) size.width() * size.height() > ImageHeader.MAX_PIXELS) {
            throw new BadImageException("the frame is " + size + "; a side must be 1 to " + ImageHeader.MAX_SIDE
                    + " pixels, and the whole at most " + ImageHeader.MAX_PIXELS);
        }
        into.load(image, workingSize);
    }

    private static ImageHeader readHeader(byte[] file) {
        try {
            return ImageHeader.read(file);
        } catch (dev.saccade.media.BadImageException e) {
            throw new BadImageException(String.valueOf(e.getMessage()));
        }
    }

    /**
     * What to divide a JPEG's sides by: it decodes at a half, a quarter or an eighth of its size for much less work.
     */
    private static int reduction(Size stored, Size working, float zoom) {
        int reduction = 8;
        // A nearly square picture must stay large enough to show whether EXIF turned it.
        while (reduction > 1
                && (stored.width() < 0.85 * reduction * zoom * working.width()
                        || stored.height() < 0.85 * reduction * zoom * working.height()
                        || (stored.width() != stored.height()
                                && reduced(stored.width(), reduction) == reduced(stored.height(), reduction)))) {
            reduction /= 2;
        }
        return reduction;
    }

    private static int reduced(int side, int reduction) {
        return (side + reduction - 1) / reduction;
    }
}
