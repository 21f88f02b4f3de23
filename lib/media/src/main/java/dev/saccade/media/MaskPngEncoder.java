package dev.saccade.media;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Writes a mask as an 8-bit grey PNG, in time that grows with its class boundaries and not with its area. Each row is
 * stored as its difference from the row above (PNG's Up filter), which is zero except where a boundary moves. A
 * workspace for one thread, for masks within the limits of {@link ImageHeader}.
 *
 * <p>A row is given as runs, from left to right. A run is {@code end << 8 | label}, where {@code end} is the column
 * after its last pixel. The run that ends at the mask's width is the last, and the rest of the array is ignored.
 */
public final class MaskPngEncoder {
    private static final long SIGNATURE = 0x89504E470D0A1A0AL;
    /** Deflate with a window of 32 kB. */
    private static final short ZLIB_HEADER = 0x7801;

    private static final int UP_FILTER = 2;

    /** The signature, three chunks' frames, the header chunk's data, and zlib's header and checksum. */
    private static final int FIXED_BYTES = 8 + 3 * 12 + 13 + 2 + 4;

    private final RunDeflater deflater = new RunDeflater();

    /** Returns a new array that holds the file for these rows of runs. */
    public byte[] encode(int width, int[][] rows) {
        deflater.start();
        int[] above = blankRow(width);
        for (int[] row : rows) {
            addRow(width, row, above);
            above = row;
        }
        return toFile(width, rows.length);
    }

    /** The same for a mask with one byte a pixel, row by row. */
    public byte[] encode(int width, int height, byte[] mask) {
        deflater.start();
        int[] above = Arrays.copyOf(blankRow(width), width);
        int[] row = new int[width];
        for (int y = 0; y < height; y++) {
            findRuns(mask, y * width, width, row);
            addRow(width, row, above);
            int[] spare = above;
            above = row;
            row = spare;
        }
        return toFile(width, height);
    }

    /** PNG takes the row above the first to be all zeros. */
    private static int[] blankRow(int width) {
        return new int[] {width << 8};
    }

    private static void findRuns(byte[] mask, int rowStart, int width, int[] runs) {
        int rowEnd = rowStart + width;
        for (int at = rowStart, count = 0; at < rowEnd; count++) {
            int label = mask[at] & 255;
            int repeats = Arrays.mismatch(mask, at, rowEnd - 1, mask, at + 1, rowEnd);
            at = repeats < 0 ? rowEnd : at + 1 + repeats;
            runs[count] = ((at - rowStart) << 8) | label;
        }
    }

    private void addRow(int width, int[] row, int[] above) {
        deflater.add(UP_FILTER, 1);
        if (row == above) {
            deflater.add(0, width);
            return;
        }
        for (int x = 0, own = 0, upper = 0; x < width; ) {
            int ownEnd = row[own] >> 8;
            int upperEnd = above[upper] >> 8;
            int end = Math.min(ownEnd, upperEnd);
            deflater.add((row[own] - above[upper]) & 255, end - x);
            // Each row whose run ends here moves on. Which one does is unpredictable, so this has no branch.
            own += (ownEnd - end - 1) >>> 31;
            upper += (upperEnd - end - 1) >>> 31;
            x = end;
        }
    }

    private byte[] toFile(int width, int height) {
        ByteBuffer compressed = deflater.finish();
        ByteBuffer file = ByteBuffer.allocate(FIXED_BYTES + compressed.remaining());
        file.putLong(SIGNATURE);
        int chunk = startChunk(file, "IHDR");
        // Eight bits a sample, then zeros: grey, deflate, the usual filters, and no interlacing.
        file.putInt(width).putInt(height).put((byte) 8).putInt(0);
        endChunk(file, chunk);
        chunk = startChunk(file, "IDAT");
        file.putShort(ZLIB_HEADER).put(compressed).putInt(deflater.checksum());
        endChunk(file, chunk);
        endChunk(file, startChunk(file, "IEND"));
        return file.array();
    }

    private static int startChunk(ByteBuffer file, String type) {
        int start = file.position();
        file.putInt(0).put(type.getBytes(UTF_8));
        return start;
    }

    private static void endChunk(ByteBuffer file, int start) {
        CRC32 checksum = new CRC32();
        checksum.update(file.slice(start + 4, file.position() - start - 4));
        file.putInt(start, file.position() - start - 8).putInt((int) checksum.getValue());
    }
}
