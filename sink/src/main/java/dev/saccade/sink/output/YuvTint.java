package dev.saccade.sink.output;

import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import dev.saccade.protocol.ClassList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Blends a YUV image with its classes' colours, in place, and leaves it in the limited range of video. YUV is an affine
 * function of RGB, so each plane is blended alone: a sample is multiplied by a gain, and its class's term is added.
 * Eight samples are done at a time in a {@code long}, and their terms are looked up only where the labels change.
 */
final class YuvTint {
    private static final long EVEN_BYTES = 0x00FF00FF00FF00FFL;
    private static final int BLACK = 16;
    private static final int NO_COLOUR = 128;
    private static final int LUMA_RANGE = 219;
    private static final int CHROMA_RANGE = 224;

    /** By plane, in 256ths. */
    private final int[] gains = new int[3];
    /** By plane and class id. A term and a scaled sample together never pass 255, so no byte carries into the next. */
    private final byte[][] terms = new byte[3][Palette.SIZE];

    /** For images of one matrix and range. */
    YuvTint(@Nullable ClassList classes, YuvMatrix matrix, boolean fullRange) {
        for (int plane = 0; plane < 3; plane++) {
            int range = plane == 0 ? LUMA_RANGE : CHROMA_RANGE;
            int zero = plane == 0 ? BLACK : NO_COLOUR;
            int sourceZero = plane == 0 && fullRange ? 0 : zero;
            gains[plane] = (int) Math.round(256 * (1 - Palette.OPACITY) * (fullRange ? range / 255.0 : 1));
            // The half makes up for the product being rounded down.
            double offset = zero - sourceZero * gains[plane] / 256.0 + 0.5;
            for (int id = 0; id < Palette.SIZE; id++) {
                double colour = range * matrix.component(plane, Palette.rgb(classes, id));
                terms[plane][id] = (byte) Math.round(offset + Palette.OPACITY * colour);
            }
        }
    }

    /** {@code labels} has one class id for each of the image's pixels, row by row. */
    void apply(YuvImage image, byte[] labels) {
        int width = image.width();
        ByteBuffer words = ByteBuffer.wrap(labels).order(ByteOrder.LITTLE_ENDIAN);
        for (int plane = 0; plane < 3; plane++) {
            ByteBuffer samples = image.samples(plane).order(ByteOrder.LITTLE_ENDIAN);
            int stride = image.stride(plane);
            int step = plane == 0 ? 1 : 2;
            for (int row = 0; row < image.height() / step; row++) {
                tintRow(samples, row * stride, width / step, words, row * step * width, step, plane);
            }
        }
    }

    /** A sample takes the class of every {@code step}th label. */
    private void tintRow(ByteBuffer samples, int start, int count, ByteBuffer labels, int first, int step, int plane) {
        byte[] classTerms = terms[plane];
        long gain = gains[plane];
        long lastLabels = 0;
        long added = termsOf(lastLabels, classTerms);
        int x = 0;
        for (; x + Long.BYTES <= count; x += Long.BYTES) {
            int at = first + x * step;
            long eight = step == 1
                    ? labels.getLong(at)
                    : evenBytes(labels.getLong(at)) | (evenBytes(labels.getLong(at + Long.BYTES)) << 32);
            if (eight != lastLabels) {
                lastLabels = eight;
                added = termsOf(eight, classTerms);
            }
            long word = samples.getLong(start + x);
            long even = (((word & EVEN_BYTES) * gain) >>> 8) & EVEN_BYTES;
            long odd = (((word >>> 8) & EVEN_BYTES) * gain) & ~EVEN_BYTES;
            samples.putLong(start + x, (even | odd) + added);
        }
        for (; x < count; x++) {
            long scaled = ((samples.get(start + x) & 255) * gain) >>> 8;
            samples.put(start + x, (byte) (scaled + classTerms[labels.get(first + x * step) & 255]));
        }
    }

    /** Packs bytes 0, 2, 4 and 6 into the low half. */
    private static long evenBytes(long word) {
        long bytes = word & EVEN_BYTES;
        long pairs = (bytes | (bytes >>> 8)) & 0x0000FFFF0000FFFFL;
        return (pairs | (pairs >>> 16)) & 0xFFFFFFFFL;
    }

    private static long termsOf(long eightLabels, byte[] classTerms) {
        long added = 0;
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            added |= (classTerms[(int) (eightLabels >>> shift) & 255] & 255L) << shift;
        }
        return added;
    }
}
