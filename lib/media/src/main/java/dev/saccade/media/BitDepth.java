package dev.saccade.media;

import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * How many bits one camera really uses of its 16-bit samples. Many cameras store 10, 12 or 14 bits in the low end and
 * do not say so, and such a picture is nearly black if it is read as 16.
 *
 * <p>The depth is the smallest of 8, 10, 12, 14 and 16 that has held every frame so far. It never falls, so the
 * brightness does not flicker. A sample is reduced to its top 8 bits at that depth. Not thread-safe.
 */
public final class BitDepth {
    /** The depth of a camera that has sent no 16-bit frame. */
    public static final int UNKNOWN = 0;
    /** The depth of samples that use their whole range. */
    public static final int MAX_BITS = 16;

    private static final int MIN_BITS = 8;
    /** Up to one sample in this many may be too large for the depth, as those of stuck pixels are. */
    private static final int SAMPLES_PER_OUTLIER = 10_000;
    /** Even the smallest thermal sensors, of 80x60 pixels, can have a few stuck ones. */
    private static final int MIN_OUTLIERS = 4;
    /** Samples are counted this many rows at a time, so that a large frame needs no second copy. */
    private static final int STRIP_ROWS = 64;

    private int bits;

    /** The depth of a new camera. */
    public BitDepth() {
        this(UNKNOWN);
    }

    /** Continues from an earlier value of {@link #bits}, or throws {@link IllegalArgumentException} if it is none. */
    public BitDepth(int bits) {
        if (!isValid(bits)) {
            throw new IllegalArgumentException("a bit depth must be 8, 10, 12, 14 or 16, but is " + bits);
        }
        this.bits = bits;
    }

    /** Whether {@link #bits} can return this number. */
    public static boolean isValid(long bits) {
        return bits == UNKNOWN || (bits >= MIN_BITS && bits <= MAX_BITS && bits % 2 == 0);
    }

    /** The depth so far, or {@link #UNKNOWN}. */
    public int bits() {
        return bits;
    }

    /** Raises the depth until it holds a 16-bit image, and overwrites {@code into} with the image in 8 bits. */
    public void reduce(Mat image, Mat into) {
        bits = Math.max(bits, MIN_BITS);
        while (bits < MAX_BITS && !fits(image, bits)) {
            bits += 2;
        }
        reduce(image, (1 << bits) - 1, into);
    }

    /**
     * Overwrites {@code into} with a 16-bit image in 8 bits, given the value of white. Larger samples become white.
     * Rounding is downward, so that 12-bit samples made as {@code v << 4} and as {@code v * 4095 / 255} both give v.
     */
    public static void reduce(Mat image, int white, Mat into) {
        double scale = 256.0 / (white + 1);
        // OpenCV rounds to the nearest integer. This offset turns that into floor((sample + 0.5) * scale).
        image.convertTo(into, opencv_core.CV_8U, scale, scale / 2 - 0.5);
    }

    private static boolean fits(Mat image, int bits) {
        long tooLarge = 0;
        try (Mat samples = image.reshape(1);
                Mat flags = new Mat()) {
            for (int top = 0; top < samples.rows(); top += STRIP_ROWS) {
                try (Mat strip = samples.rowRange(top, Math.min(samples.rows(), top + STRIP_ROWS))) {
                    opencv_imgproc.threshold(strip, flags, (1 << bits) - 1, 1, opencv_imgproc.THRESH_BINARY);
                    tooLarge += opencv_core.countNonZero(flags);
                }
            }
            long allowed = Math.max(MIN_OUTLIERS, samples.total() / SAMPLES_PER_OUTLIER);
            return tooLarge <= Math.min(allowed, samples.total() / 2);
        }
    }
}
