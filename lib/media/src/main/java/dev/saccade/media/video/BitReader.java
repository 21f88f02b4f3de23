package dev.saccade.media.video;

/** Reads the fields of an H.264 or H.265 NAL unit. Past its end every bit is 1, so reading always terminates. */
final class BitReader {
    private static final int MAX_CODE_ZEROS = 30;

    private final byte[] data;
    private final int end;
    private int next;
    private int zeroBytes;
    private int current;
    private int bitsLeft;

    BitReader(byte[] data, int start, int end) {
        this.data = data;
        this.end = end;
        next = start;
    }

    boolean flag() {
        if (bitsLeft == 0) {
            // An encoder puts a 3 after two zero bytes wherever a start code could otherwise appear.
            if (zeroBytes >= 2 && next < end && data[next] == 3) {
                next++;
                zeroBytes = 0;
            }
            current = next < end ? data[next++] : -1;
            zeroBytes = current == 0 ? zeroBytes + 1 : 0;
            bitsLeft = Byte.SIZE;
        }
        return (current >> --bitsLeft & 1) != 0;
    }

    /** The bytes of which no bit has been read. */
    int bytesLeft() {
        return Math.max(0, end - next);
    }

    int bits(int count) {
        int value = 0;
        for (int i = 0; i < count; i++) {
            value = 2 * value + (flag() ? 1 : 0);
        }
        return value;
    }

    /** An unsigned Exp-Golomb code: the standards' ue(v). */
    int unsigned() {
        int zeros = 0;
        while (!flag() && zeros < MAX_CODE_ZEROS) {
            zeros++;
        }
        return (1 << zeros) - 1 + bits(zeros);
    }

    /** A signed Exp-Golomb code: the standards' se(v). */
    int signed() {
        int code = unsigned();
        return code % 2 == 1 ? code / 2 + 1 : -(code / 2);
    }
}
