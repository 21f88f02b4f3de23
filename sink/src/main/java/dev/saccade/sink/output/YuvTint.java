package dev.saccade.sink.output;

import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import dev.saccade.protocol.ClassList;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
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
        // Rows are copied to arrays and back, because a buffer's own accessors cost more than the blending.
        byte[] labelRow = new byte[wordsFor(width / 2) * 2 * Long.BYTES];
        LongBuffer labelRowView = words(ByteBuffer.wrap(labelRow));
        long[] rowLabels = new long[labelRowView.capacity()];
        long[] rowSamples = new long[wordsFor(width)];
        LongBuffer[] planes = {words(image.samples(0)), words(image.samples(1)), words(image.samples(2))};
        int[] strides = {image.stride(0) / Long.BYTES, image.stride(1) / Long.BYTES, image.stride(2) / Long.BYTES};
        for (int row = 0, height = image.height(); row < height; row++) {
            System.arraycopy(labels, row * width, labelRow, 0, width);
            labelRowView.get(0, rowLabels);
            tintRow(0, planes[0], row * strides[0], wordsFor(width), rowLabels, rowSamples);
            if (row % 2 == 0) {
                // A chroma sample takes the class of the top left of its four pixels.
                keepEvenLabels(rowLabels);
                for (int plane = 1; plane < 3; plane++) {
                    tintRow(plane, planes[plane], row / 2 * strides[plane], wordsFor(width / 2), rowLabels, rowSamples);
                }
            }
        }
    }

    private static LongBuffer words(ByteBuffer bytes) {
        return bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    }

    /** The last word may reach into the padding of the image's row. */
    private static int wordsFor(int samples) {
        return (samples + Long.BYTES - 1) / Long.BYTES;
    }

    /** Tints {@code count} words from the word {@code start} on, and overwrites {@code scratch}. */
    private void tintRow(int plane, LongBuffer samples, int start, int count, long[] labels, long[] scratch) {
        samples.get(start, scratch, 0, count);
        blend(scratch, labels, count, gains[plane], terms[plane]);
        samples.put(start, scratch, 0, count);
    }

    private static void blend(long[] samples, long[] labels, int count, long gain, byte[] classTerms) {
        long lastLabels = labels[0];
        long added = termsOf(lastLabels, classTerms);
        for (int i = 0; i < count; i++) {
            if (labels[i] != lastLabels) {
                lastLabels = labels[i];
                added = termsOf(lastLabels, classTerms);
            }
            long even = (((samples[i] & EVEN_BYTES) * gain) >>> 8) & EVEN_BYTES;
            long odd = (((samples[i] >>> 8) & EVEN_BYTES) * gain) & ~EVEN_BYTES;
            samples[i] = (even | odd) + added;
        }
    }

    /** Packs every other label into the first half of the array. */
    private static void keepEvenLabels(long[] labels) {
        for (int i = 0; i < labels.length / 2; i++) {
            labels[i] = evenBytes(labels[2 * i]) | (evenBytes(labels[2 * i + 1]) << 32);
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
