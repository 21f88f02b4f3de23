package dev.saccade.media;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.opencv.opencv_core.Mat;

/** Image files that are the frames of one camera, in order. */
public final class ImageSequence {
    /** An uncompressed 16-bit colour image with the largest number of pixels allowed fits in this. */
    public static final long MAX_FILE_BYTES = 512L << 20;
    /** Enough to find the bright part of a recording, and few enough not to delay its first frame much. */
    private static final int MAX_SAMPLED_FILES = 16;
    /** Enough of a file's start to tell its format and depth. */
    private static final int HEADER_BYTES = 4096;

    private ImageSequence() {}

    /**
     * The bit depth of some files spread evenly from the first to the last, so that a recording that starts dark is
     * not brightened at its start. Files that cannot be read are left for their reader to report.
     */
    public static BitDepth sampleBitDepth(List<Path> files) {
        BitDepth depth = new BitDepth();
        int count = Math.min(MAX_SAMPLED_FILES, files.size());
        try (Mat image = new Mat()) {
            for (int i = 0; i < count && depth.bits() < BitDepth.MAX_BITS; i++) {
                byte[] file = readIfSixteenBit(files.get((int) (i * (files.size() - 1L) / Math.max(1, count - 1))));
                ImageCodec.decodeColour(file, depth, image);
            }
        }
        return depth;
    }

    /** Returns no bytes for a file that has 8-bit samples, is too large or cannot be read. */
    private static byte[] readIfSixteenBit(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            if (!ImageCodec.mayBeSixteenBit(in.readNBytes(HEADER_BYTES)) || Files.size(path) > MAX_FILE_BYTES) {
                return new byte[0];
            }
            byte[] file = Files.readAllBytes(path);
            if (ImageHeader.isSixteenBitPng(file)) {
                ImageHeader.read(file);
            }
            return file;
        } catch (IOException | BadImageException e) {
            return new byte[0];
        }
    }
}
