package dev.saccade.media;

import java.time.Duration;
import java.util.Optional;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * The frames of an animated WebP file or the pages of a TIFF file, one at a time. FFmpeg reads neither, and OpenCV
 * would decode all of them into memory at once.
 */
public interface ImagePages extends AutoCloseable {
    /**
     * Opens a file that {@linkplain ImageContent#hasSeveralFrames has several frames}; empty if it is of another format.
     *
     * @param depth of the file's camera; a 16-bit page may raise it
     * @throws BadImageException if it is empty, or too large a picture
     */
    static Optional<ImagePages> open(byte[] file, BitDepth depth) {
        if (ImageContent.isWebp(file)) {
            return Optional.of(new WebpFrames(file));
        }
        return ImageContent.isTiff(file) ? Optional.of(new TiffPages(file, depth)) : Optional.empty();
    }

    /** How many there are. If the file is cut short, the last one is that at which it breaks off. */
    int count();

    /**
     * Overwrites {@code into} with the next one's grey or BGR pixels. Returns how long it is shown, or zero if the file
     * does not say.
     *
     * @throws BadImageException if it is damaged or cut short
     */
    Duration next(Mat into);

    @Override
    default void close() {}
}
