package dev.saccade.media;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/**
 * The pages of a TIFF or BigTIFF file. Its header points to a chain of directories, one for each image. A page is
 * decoded as the first of a copy of the file whose header points to that page's directory. The chain is cut after
 * it, since OpenCV would follow all the rest for each page.
 */
final class TiffPages implements ImagePages {
    private static final int NEW_SUBFILE_TYPE = 254;
    /** The bits of that tag which mark a smaller version of another image, and a transparency mask. */
    private static final int NO_PAGE = 1 | 4;

    private final List<Directory> directories;
    private final BitDepth depth;
    private final int wordBytes;
    private final BytePointer copy;
    private final ByteBuffer bytes;
    private int next;

    /** The offsets of a directory, and of its pointer to the next; that is 0 if the file ends before it. */
    record Directory(long start, int link) {}

    TiffPages(byte[] file, BitDepth depth) {
        this.depth = depth;
        directories = directories(file);
        wordBytes = wordBytes(file);
        copy = new BytePointer(file);
        bytes = copy.asByteBuffer().order(order(file));
    }

    /** Each page's directory. One that is not within the file ends the list. */
    static List<Directory> directories(byte[] file) {
        ByteBuffer bytes = ByteBuffer.wrap(file).order(order(file));
        int word = wordBytes(file);
        int countBytes = word == Long.BYTES ? Long.BYTES : Short.BYTES;
        // An entry is a tag and a type of two bytes each, a count and a value.
        int entryBytes = 4 + 2 * word;
        List<Directory> pages = new ArrayList<>();
        Set<Long> seen = new HashSet<>();
        long at = unsigned(bytes, word, word);
        while (at != 0 && seen.add(at)) {
            try {
                long entries = at + countBytes;
                long link = entries + entryBytes * unsigned(bytes, at, countBytes);
                long following = unsigned(bytes, link, word);
                // Entries are sorted by tag, and this one is the lowest.
                if (unsigned(bytes, entries, Short.BYTES) != NEW_SUBFILE_TYPE
                        || (unsigned(bytes, entries + 4 + word, Integer.BYTES) & NO_PAGE) == 0) {
                    pages.add(new Directory(at, (int) link));
                }
                at = following;
            } catch (IndexOutOfBoundsException cutShort) {
                pages.add(new Directory(at, 0));
            }
        }
        return pages;
    }

    private static ByteOrder order(byte[] file) {
        return file[0] == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    }

    /** The size of an offset, which is also where the header has the first. */
    private static int wordBytes(byte[] file) {
        return (file[2] | file[3]) == '+' ? Long.BYTES : Integer.BYTES;
    }

    private static long unsigned(ByteBuffer bytes, long offset, int size) {
        int at = (int) Math.max(-1, Math.min(offset, Integer.MAX_VALUE));
        return switch (size) {
            case Short.BYTES -> bytes.getChar(at);
            case Integer.BYTES -> Integer.toUnsignedLong(bytes.getInt(at));
            default -> bytes.getLong(at);
        };
    }

    @Override
    public int count() {
        return directories.size();
    }

    @Override
    public Duration next(Mat into) {
        Directory directory = directories.get(next++);
        point(wordBytes, directory.start());
        if (directory.link() > 0) {
            point(directory.link(), 0);
        }
        try (Mat file = new Mat(1, bytes.capacity(), opencv_core.CV_8UC1, copy)) {
            if (!ImageCodec.decodeToEightBits(file, 0, depth, into)) {
                throw new BadImageException("page " + next + " is damaged or cut short");
            }
        }
        return Duration.ZERO;
    }

    private void point(int from, long to) {
        if (wordBytes == Long.BYTES) {
            bytes.putLong(from, to);
        } else {
            bytes.putInt(from, (int) to);
        }
    }

    @Override
    public void close() {
        copy.close();
    }
}
