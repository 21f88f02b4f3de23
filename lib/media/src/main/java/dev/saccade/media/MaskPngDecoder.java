package dev.saccade.media;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * Reads a mask from an 8-bit grey PNG file, at any size. In a file from {@link MaskPngEncoder}, it looks only at the
 * pixels that differ from the row above. OpenCV reads any other file. A workspace for one thread.
 */
public final class MaskPngDecoder {
    /*
     * offset   0           8                  33       37       41            43
     *          signature   the header chunk   length   "IDAT"   zlib header   deflate stream ...
     */
    private static final int HEADER_CHUNK_OFFSET = 8;
    private static final int BIT_DEPTH_OFFSET = 24;
    private static final int COLOUR_TYPE_OFFSET = 25;
    private static final int DATA_CHUNK_OFFSET = 33;
    private static final int ZLIB_HEADER_OFFSET = 41;
    private static final int STREAM_OFFSET = 43;
    private static final int HEADER_CHUNK_TYPE = 0x49484452;
    private static final int DATA_CHUNK_TYPE = 0x49444154;
    /** A chunk's length, type and checksum. The end chunk has nothing else. */
    private static final int CHUNK_FRAME_BYTES = 12;

    private static final byte[] ZEROS = new byte[ImageHeader.MAX_SIDE];

    private final DeflateReader reader = new DeflateReader();
    private byte[] labels = new byte[0];

    /**
     * Returns the mask's labels, row by row, scaled by nearest neighbour to {@code width} x {@code height}. The array
     * has exactly that many, and the next call overwrites it.
     *
     * @throws BadImageException if the file is no 8-bit grey PNG, or is damaged
     */
    public byte[] decode(byte[] png, int width, int height) {
        ImageHeader header = ImageHeader.read(png);
        if (header.jpeg()
                || png.length <= STREAM_OFFSET
                || png[BIT_DEPTH_OFFSET] != 8
                || png[COLOUR_TYPE_OFFSET] != 0) {
            throw new BadImageException("the mask is not an 8-bit grey PNG image");
        }
        if (labels.length != width * height) {
            labels = new byte[width * height];
        }
        if (!decodeOwnFile(png, header, width, height)) {
            decodeAnyFile(png, width, height);
        }
        return labels;
    }

    /** Returns false if the file is damaged, or is not written as {@link MaskPngEncoder} writes it. */
    boolean decodeOwnFile(byte[] png, ImageHeader header, int width, int height) {
        if (!hasOwnLayout(ByteBuffer.wrap(png))) {
            return false;
        }
        // For each of the file's columns, the first scaled column that shows it or a later one.
        int[] firstColumns = new int[header.width() + 1];
        for (int x = 0; x < width; x++) {
            firstColumns[nearest(x, width, header.width()) + 1]++;
        }
        for (int x = 0; x < header.width(); x++) {
            firstColumns[x + 1] += firstColumns[x];
        }
        byte[] row = new byte[width];
        reader.start(png, STREAM_OFFSET);
        try {
            for (int fileRow = 0, y = 0; fileRow < header.height(); fileRow++) {
                int offset = reader.read(1 + header.width());
                if (reader.window()[offset] != MaskPngEncoder.UP_FILTER) {
                    return false;
                }
                addDifferences(reader.window(), offset + 1, firstColumns, row);
                for (; y < height && nearest(y, height, header.height()) == fileRow; y++) {
                    System.arraycopy(row, 0, labels, y * width, width);
                }
            }
            return true;
        } catch (DataFormatException e) {
            return false;
        }
    }

    /** Whether the file has one data chunk and no interlacing, and its chunks' checksums are right. */
    private static boolean hasOwnLayout(ByteBuffer file) {
        int endChunkOffset = file.limit() - CHUNK_FRAME_BYTES;
        return file.getInt(COLOUR_TYPE_OFFSET) == 0
                && file.getShort(ZLIB_HEADER_OFFSET) == MaskPngEncoder.ZLIB_HEADER
                && isIntactChunk(file, HEADER_CHUNK_TYPE, HEADER_CHUNK_OFFSET, DATA_CHUNK_OFFSET)
                && isIntactChunk(file, DATA_CHUNK_TYPE, DATA_CHUNK_OFFSET, endChunkOffset);
    }

    private static boolean isIntactChunk(ByteBuffer file, int type, int start, int end) {
        int length = end - start - CHUNK_FRAME_BYTES;
        if (length < 0 || file.getInt(start) != length || file.getInt(start + Integer.BYTES) != type) {
            return false;
        }
        CRC32 checksum = new CRC32();
        checksum.update(file.slice(start + Integer.BYTES, Integer.BYTES + length));
        return file.getInt(end - Integer.BYTES) == (int) checksum.getValue();
    }

    /** Moves a scaled row on to the file's next row, given that row's differences from the one above. */
    private static void addDifferences(byte[] differences, int offset, int[] firstColumns, byte[] row) {
        int fileWidth = firstColumns.length - 1;
        for (int x = 0; x < fileWidth; ) {
            int zeros = Arrays.mismatch(differences, offset + x, offset + fileWidth, ZEROS, x, fileWidth);
            if (zeros < 0) {
                return;
            }
            int start = x + zeros;
            byte difference = differences[offset + start];
            x = start + 1;
            while (x < fileWidth && differences[offset + x] == difference) {
                x++;
            }
            for (int column = firstColumns[start]; column < firstColumns[x]; column++) {
                row[column] += difference;
            }
        }
    }

    private void decodeAnyFile(byte[] png, int width, int height) {
        try (Mat mask = new Mat()) {
            if (!ImageCodec.decodeGrey(png, mask)) {
                throw new BadImageException("the mask's PNG image is damaged");
            }
            byte[] row = new byte[mask.cols()];
            int[] columns = new int[width];
            Arrays.setAll(columns, x -> nearest(x, width, row.length));
            try (BytePointer data = mask.data()) {
                for (int y = 0; y < height; y++) {
                    data.position((long) nearest(y, height, mask.rows()) * row.length)
                            .get(row);
                    for (int x = 0; x < width; x++) {
                        labels[y * width + x] = row[columns[x]];
                    }
                }
            }
        }
    }

    /** The file's row or column that holds the centre of a scaled one. */
    private static int nearest(int scaled, int scaledSide, int fileSide) {
        return (int) ((2L * scaled + 1) * fileSide / (2L * scaledSide));
    }
}
