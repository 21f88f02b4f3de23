package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads plain CDR: a four-byte header that gives the byte order, then values aligned to their own size. */
final class CdrReader {
    private final ByteBuffer in;

    CdrReader(byte[] message) throws RosFormatException {
        if (message.length < 4 || message[0] != 0 || (message[1] & ~1) != 0) {
            throw new RosFormatException("the message is not plain CDR");
        }
        in = ByteBuffer.wrap(message, 4, message.length - 4)
                .slice()
                .order(message[1] == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    }

    int uint8() throws RosFormatException {
        need(1);
        return in.get() & 255;
    }

    int int32() throws RosFormatException {
        int padding = -in.position() & 3;
        need(padding + 4);
        return in.position(in.position() + padding).getInt();
    }

    /** Passes a number of this many bytes. */
    void skip(int size) throws RosFormatException {
        int padding = -in.position() & (size - 1);
        need(padding + (long) size);
        in.position(in.position() + padding + size);
    }

    int remaining() {
        return in.remaining();
    }

    /** A length is checked against what is left before anything is allocated. */
    byte[] bytes() throws RosFormatException {
        int length = int32();
        need(Integer.toUnsignedLong(length));
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    /** A string's length counts the zero that ends it. */
    String string() throws RosFormatException {
        byte[] bytes = bytes();
        if (bytes.length > 0 && bytes[bytes.length - 1] != 0) {
            throw new RosFormatException("a string in the message has no end");
        }
        return new String(bytes, 0, Math.max(0, bytes.length - 1), UTF_8);
    }

    private void need(long count) throws RosFormatException {
        if (count > in.remaining()) {
            throw new RosFormatException("the message is cut short");
        }
    }
}
