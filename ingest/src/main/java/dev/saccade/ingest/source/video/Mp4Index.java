package dev.saccade.ingest.source.video;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;

/**
 * Tells whether an MP4 or MOV file lacks its index, the box "moov". Most recorders write it last, so a file that they
 * did not finish has none, and FFmpeg says only that its data are invalid.
 */
public final class Mp4Index {
    static final String MISSING = "it was never finished, and has no index (the MP4 box 'moov'). Its recording or"
            + " copying stopped early, as at a power cut, or is still going on. A repair tool such as untrunc can"
            + " rebuild the index from a whole file of the same camera";
    /** The boxes that such a file may start with. */
    public static final String FIRST_BOX = "ftyp|wide|free|skip|mdat";

    /** A size, a type, and a longer size if the first is 1. */
    private static final int HEADER_BYTES = 16;
    /** A file has a handful before its index. */
    private static final int MAX_BOXES = 64;

    private Mp4Index() {}

    /** False for a file of any other format. The input must be seekable. */
    static boolean isMissing(ByteInput file) {
        long at = 0;
        for (int box = 0; box < MAX_BOXES; box++) {
            ByteBuffer header = read(file, at, HEADER_BYTES);
            String type = header.limit() < HEADER_BYTES
                    ? ""
                    : ISO_8859_1.decode(header.slice(4, 4)).toString();
            if (!type.matches(box == 0 ? FIRST_BOX : "[ -~]{4}")) {
                return box > 0;
            }
            long size = header.getInt(0) == 1 ? header.getLong(8) : Integer.toUnsignedLong(header.getInt(0));
            // A recorder fills in the size of its frames' box when it finishes.
            if (size < 8 || at + size < 0 || !read(file, at + size - 1, 1).hasRemaining()) {
                return true;
            } else if (type.equals("moov")) {
                return false;
            }
            at += size;
        }
        return false;
    }

    /** Fewer bytes at the end of the file. */
    private static ByteBuffer read(ByteInput file, long position, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        byte[] part = new byte[length];
        int count;
        while (bytes.hasRemaining() && (count = file.read(position + bytes.position(), part, bytes.remaining())) >= 0) {
            bytes.put(part, 0, count);
        }
        return bytes.flip();
    }
}
