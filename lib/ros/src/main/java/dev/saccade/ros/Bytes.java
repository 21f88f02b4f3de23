package dev.saccade.ros;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Builds little-endian bytes, for CDR and for MCAP. */
final class Bytes extends ByteArrayOutputStream {
    Bytes number(long value, int size) {
        for (int i = 0; i < size; i++) {
            write((int) (value >>> (8 * i)));
        }
        return this;
    }

    Bytes raw(byte[] bytes) {
        writeBytes(bytes);
        return this;
    }

    /** Holds the bytes so far, and perhaps more after them, until the next write. */
    byte[] array() {
        return buf;
    }

    /** MCAP's string, array or map: four bytes of length, then the content. */
    Bytes sized(byte[] bytes) {
        return number(bytes.length, 4).raw(bytes);
    }

    Bytes text(String text) {
        return sized(text.getBytes(UTF_8));
    }

    /** Starts a CDR message. Its header is four bytes long, so it leaves every alignment used here as it is. */
    static Bytes cdr() {
        return new Bytes().raw(new byte[] {0, 1, 0, 0});
    }

    Bytes aligned(long value, int size) {
        return number(0, -size() & (size - 1)).number(value, size);
    }

    Bytes cdrBytes(byte[] bytes) {
        return aligned(bytes.length, 4).raw(bytes);
    }

    Bytes cdrText(String text) {
        return cdrBytes((text + "\0").getBytes(UTF_8));
    }
}
