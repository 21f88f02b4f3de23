package dev.saccade.media;

import java.nio.ByteBuffer;

/** What a JPEG or PNG file says of itself, read before any memory is spent on its pixels. */
public record ImageHeader(boolean jpeg, int width, int height) {
    /** Twice an 8K frame's side. */
    public static final int MAX_SIDE = 16_384;
    /** Room for 8K video, which has 33 million pixels, and for a 50-megapixel photograph. */
    public static final int MAX_PIXELS = 1 << 26;

    private static final long PNG_SIGNATURE = 0x89504E470D0A1A0AL;
    private static final int PNG_END = 0x49454E44;
    private static final int PNG_BIT_DEPTH_OFFSET = 24;
    private static final int START_OF_SCAN = 0xDA;

    /**
     * Reads the header, and checks that the whole picture is there: a decoder would fill a missing part with grey and
     * say nothing.
     *
     * @throws BadImageException if the bytes are empty, of another format, cut short or too large a picture
     */
    public static ImageHeader read(byte[] file) {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        if (file.length == 0) {
            throw new BadImageException("the frame is empty");
        } else if (file.length >= 8 && bytes.getLong(0) == PNG_SIGNATURE) {
            return png(bytes);
        } else if (isJpeg(file)) {
            return jpeg(file);
        }
        throw new BadImageException("the frame is not a JPEG or PNG image");
    }

    static boolean isJpeg(byte[] file) {
        return file.length >= 2 && ByteBuffer.wrap(file).getChar(0) == 0xFFD8;
    }

    /** Whether a file that starts with these bytes is a PNG with 16 bits a sample. */
    static boolean isSixteenBitPng(byte[] file) {
        return file.length > PNG_BIT_DEPTH_OFFSET
                && ByteBuffer.wrap(file).getLong(0) == PNG_SIGNATURE
                && file[PNG_BIT_DEPTH_OFFSET] == 16;
    }

    /** A chunk is a length, a type, the data and a checksum; the first chunk's data starts with the size. */
    private static ImageHeader png(ByteBuffer bytes) {
        if (bytes.limit() >= 24) {
            ImageHeader header =
                    checked(false, Integer.toUnsignedLong(bytes.getInt(16)), Integer.toUnsignedLong(bytes.getInt(20)));
            for (long at = 8; at + 12 <= bytes.limit(); at += 12 + Integer.toUnsignedLong(bytes.getInt((int) at))) {
                if (bytes.getInt((int) at + 4) == PNG_END) {
                    return header;
                }
            }
        }
        throw new BadImageException("the PNG image is cut short");
    }

    /** A segment is 0xFF, a marker and a length. A frame segment goes on with precision, height and width. */
    private static ImageHeader jpeg(byte[] file) {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        ImageHeader header = null;
        int at = 2;
        while (at + 9 <= bytes.limit()) {
            int marker = bytes.get(at + 1) & 255;
            if (bytes.get(at) != -1 || marker == 0xFF || marker <= 1 || (marker >= 0xD0 && marker <= 0xD8)) {
                at++;
            } else if (marker == START_OF_SCAN) {
                break;
            } else {
                boolean frame = (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
                if (frame && header == null) {
                    header = checked(true, bytes.getChar(at + 7), bytes.getChar(at + 5));
                }
                at += 2 + bytes.getChar(at + 2);
            }
        }
        if (header != null && JpegScans.end(file).orElse(0) > at) {
            return header;
        }
        throw new BadImageException("the JPEG image is cut short");
    }

    private static ImageHeader checked(boolean jpeg, long width, long height) {
        requireWithinLimits(width, height);
        return new ImageHeader(jpeg, (int) width, (int) height);
    }

    /** Throws {@link BadImageException} for an image of any format that is empty or too large. */
    public static void requireWithinLimits(long width, long height) {
        if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_PIXELS) {
            throw new BadImageException("the image is " + width + "x" + height + "; a side must be 1 to " + MAX_SIDE
                    + " pixels, and the whole at most " + MAX_PIXELS);
        }
    }
}
