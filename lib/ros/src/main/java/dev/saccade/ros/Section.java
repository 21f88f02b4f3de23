package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The next so many bytes of a stream, read as MCAP's fields. No length in it is trusted with memory. */
final class Section extends InputStream {
    /** Far above any name. */
    private static final int MAX_TEXT = 1 << 16;

    private final InputStream in;
    private long left;

    Section(InputStream in, long length) throws RosFormatException {
        if (length < 0) {
            throw new RosFormatException("a record's length is damaged");
        }
        this.in = in;
        left = length;
    }

    long left() {
        return left;
    }

    long number(int size) throws IOException {
        return ByteBuffer.wrap(Arrays.copyOf(bytes(size), Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    String text() throws IOException {
        long length = number(4);
        if (length > MAX_TEXT) {
            throw new RosFormatException("a name's length is damaged");
        }
        return new String(bytes((int) length), UTF_8);
    }

    /** Four bytes of length, and then that many bytes. */
    byte[] sized() throws IOException {
        long length = number(4);
        if (length > Math.min(left, Integer.MAX_VALUE)) {
            throw new RosFormatException("a record is shorter than its fields");
        }
        return bytes((int) length);
    }

    /** The array grows as bytes arrive, so a false length fails at the end of the data. */
    byte[] bytes(int count) throws IOException {
        byte[] bytes = readNBytes(count);
        if (bytes.length < count) {
            throw new RosFormatException("a record is shorter than its fields");
        }
        return bytes;
    }

    void skipRest() throws IOException {
        byte[] waste = new byte[(int) Math.min(left, 1 << 16)];
        while (left > 0) {
            readNBytes(waste, 0, waste.length);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0 || left == 0) {
            return length == 0 ? 0 : -1;
        }
        int count = in.read(bytes, offset, (int) Math.min(length, left));
        if (count < 0) {
            throw new RosFormatException("it is cut short");
        }
        left -= count;
        return count;
    }
}
