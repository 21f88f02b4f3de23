package dev.saccade.media;

import static dev.saccade.media.JpegCodes.require;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * Finds where a JPEG file's picture ends. That is at its end marker. Some cameras leave the marker out, or write a
 * trailer of their own in its place; the picture is then whole if its scans hold codes for every block (ITU-T T.81,
 * annexes F and G). No pixel is computed.
 */
final class JpegScans {
    private static final char END_MARKER = 0xFFD9;
    private static final int BASELINE = 0xC0;
    private static final int EXTENDED = 0xC1;
    private static final int PROGRESSIVE = 0xC2;
    private static final int HUFFMAN_TABLES = 0xC4;
    private static final int FIRST_RESTART = 0xD0;
    private static final int START_OF_IMAGE = 0xD8;
    private static final int START_OF_SCAN = 0xDA;
    private static final int RESTART_INTERVAL = 0xDD;
    private static final int FIRST_APPLICATION = 0xE0;
    /** Zeros are valid codes, but scans that end in this many are taken for a download that was never filled in. */
    private static final int BLANK_BYTES = Long.BYTES;
    /** Encoders write about ten. A few bytes of a scan can stand for every block, so their number bounds the time. */
    private static final int MAX_SCANS = 100;

    private final ByteBuffer file;
    private final List<Component> components = new ArrayList<>();
    /** Where each Huffman table starts in the file, by the byte that gives its class and id; 0 if there is none. */
    private final int[] tables = new int[256];

    private boolean progressive;
    private int width;
    private int height;
    private int restartInterval;
    private int scansRead;

    private static final class Component {
        final int id;
        final int horizontal;
        final int vertical;
        /** A bit for each of the 64 coefficients that has been sent at its full precision. */
        long finished;
        /** For each block of a progressive picture, a bit for each coefficient that is not zero so far. */
        long[] nonZero = {};

        Component(int id, int sampling) {
            this.id = id;
            horizontal = Math.max(1, sampling >> 4);
            vertical = Math.max(1, sampling & 15);
        }
    }

    private JpegScans(byte[] file) {
        this.file = ByteBuffer.wrap(file);
    }

    /** The offset at which the end marker is or belongs; empty if the picture is cut short. */
    static OptionalInt end(byte[] file) {
        JpegScans scans = new JpegScans(file);
        try {
            int marker = scans.endMarker();
            return marker >= 0 ? OptionalInt.of(marker) : scans.endOfLastScan();
        } catch (IndexOutOfBoundsException | BadImageException cutShort) {
            return OptionalInt.empty();
        }
    }

    /**
     * A copy of the picture as OpenCV needs it, with an end marker and no trailer; empty if it is cut short. A sequential
     * picture's first scan is said to hold all 64 coefficients, as it must: Samsung's phones write 0 there, and libjpeg
     * then complains on standard error.
     */
    static byte[] normalised(byte[] file) {
        int end = end(file).orElse(0);
        if (end == 0) {
            return new byte[0];
        }
        JpegScans copy = new JpegScans(Arrays.copyOf(file, end + Character.BYTES));
        copy.file.putChar(end, END_MARKER);
        boolean sequential = false;
        for (int at = copy.nextMarker(2); at >= 0 && at + 4 <= end; at = copy.nextMarker(copy.afterSegment(at))) {
            sequential |= copy.u8(at + 1) == BASELINE || copy.u8(at + 1) == EXTENDED;
            if (copy.u8(at + 1) == START_OF_SCAN) {
                if (sequential && copy.afterSegment(at) <= end) {
                    copy.file.put(copy.afterSegment(at) - 2, (byte) 63);
                }
                break;
            }
        }
        return copy.file.array();
    }

    /** Returns -1 if there is none. That of a thumbnail, or of another picture in a trailer, does not count. */
    private int endMarker() {
        if (file.getChar(file.limit() - 2) == END_MARKER) {
            return file.limit() - 2;
        }
        int at = nextMarker(2);
        while (at >= 0 && file.getChar(at) != END_MARKER) {
            // Lower codes are not in use, and so belong to a trailer.
            boolean segment = u8(at + 1) >= BASELINE && u8(at + 1) != START_OF_IMAGE && at + 4 <= file.limit();
            at = segment && !runsIntoAnotherPicture(at) ? nextMarker(afterSegment(at)) : -1;
        }
        return at;
    }

    /** Only an application's segment may hold a picture. Any other has been cut where that starts. */
    private boolean runsIntoAnotherPicture(int segment) {
        return u8(segment + 1) < FIRST_APPLICATION
                && IntStream.range(segment + 2, afterSegment(segment))
                        .anyMatch(at -> u8(at) == 0xFF && u8(at + 1) == START_OF_IMAGE && u8(at + 2) == 0xFF);
    }

    private OptionalInt endOfLastScan() {
        int at = nextMarker(2);
        while (at >= 0) {
            int next = afterSegment(at);
            switch (u8(at + 1)) {
                case BASELINE, EXTENDED, PROGRESSIVE -> readFrame(at);
                case HUFFMAN_TABLES -> readTables(at + 4, next);
                case RESTART_INTERVAL -> restartInterval = file.getChar(at + 4);
                case START_OF_SCAN -> {
                    next = readScan(at + 4, next);
                    if (components.stream().allMatch(component -> component.finished == -1)) {
                        return file.getLong(next - BLANK_BYTES) == 0 ? OptionalInt.empty() : OptionalInt.of(next);
                    }
                }
                default -> {}
            }
            at = nextMarker(next);
        }
        return OptionalInt.empty();
    }

    /** Passes over a scan's data, in which 0xFF is followed by 0 or by the code of a restart. Returns -1 at the end. */
    private int nextMarker(int from) {
        for (int at = from; at + 1 < file.limit(); at++) {
            if (file.get(at) == -1 && u8(at + 1) > 1 && u8(at + 1) != 0xFF && (u8(at + 1) & 0xF8) != FIRST_RESTART) {
                return at;
            }
        }
        return -1;
    }

    private int afterSegment(int at) {
        return at + 2 + file.getChar(at + 2);
    }

    private void readFrame(int at) {
        progressive = u8(at + 1) == PROGRESSIVE;
        height = file.getChar(at + 5);
        width = file.getChar(at + 7);
        require(components.isEmpty() && (long) width * height <= ImageHeader.MAX_PIXELS && u8(at + 9) <= 4);
        for (int i = 0; i < u8(at + 9); i++) {
            components.add(new Component(u8(at + 10 + 3 * i), u8(at + 11 + 3 * i)));
        }
    }

    /** A table is its class and id, the number of codes of each length from 1 to 16, and their values. */
    private void readTables(int from, int to) {
        int at = from;
        while (at < to) {
            tables[u8(at)] = at + 1;
            at += 17 + IntStream.range(at + 1, at + 17).map(this::u8).sum();
        }
    }

    /** Returns the offset after the scan's data. Its header lists components and tables, then the coefficients sent. */
    private int readScan(int header, int data) {
        int count = u8(header);
        require(count > 0 && ++scansRead <= MAX_SCANS);
        int first = progressive ? u8(data - 3) : 0;
        int last = progressive ? u8(data - 2) : 63;
        int precision = progressive ? u8(data - 1) : 0;
        require(first <= last && last < 64 && (first == 0 || count == 1));
        Component[] sent = new Component[count];
        for (int i = 0; i < count; i++) {
            int id = u8(header + 1 + 2 * i);
            sent[i] = components.stream()
                    .filter(component -> component.id == id)
                    .findFirst()
                    .orElseThrow(JpegCodes::damaged);
            sent[i].finished |= (precision & 15) == 0 ? (-1L >>> (63 - last)) & (-1L << first) : 0;
        }
        // A scan of one component has its blocks one by one, and any other has them in minimum coded units.
        int units = units(width * (count == 1 ? sent[0].horizontal : 1), component -> component.horizontal)
                * units(height * (count == 1 ? sent[0].vertical : 1), component -> component.vertical);
        if (first > 0 && sent[0].nonZero.length == 0) {
            sent[0].nonZero = new long[units];
        }
        JpegCodes codes = new JpegCodes(file, data, first, last, /* refining= */ precision >> 4 > 0);
        for (int unit = 0; unit < units; unit++) {
            if (restartInterval > 0 && unit > 0 && unit % restartInterval == 0) {
                codes.restart(FIRST_RESTART + (unit / restartInterval - 1) % 8);
            }
            for (int i = 0; i < count; i++) {
                int choice = u8(header + 2 + 2 * i);
                int acTable = tables[0x10 | (choice & 15)];
                if (first > 0) {
                    sent[i].nonZero[unit] = codes.skipAc(acTable, sent[i].nonZero[unit]);
                } else {
                    for (int left = count == 1 ? 1 : sent[i].horizontal * sent[i].vertical; left > 0; left--) {
                        codes.skipBlock(tables[choice >> 4], acTable);
                    }
                }
            }
        }
        return codes.finish();
    }

    private int units(int samples, ToIntFunction<Component> sampling) {
        int side = 8 * components.stream().mapToInt(sampling).max().orElse(1);
        return (samples + side - 1) / side;
    }

    private int u8(int at) {
        return file.get(at) & 255;
    }
}
