package dev.saccade.media;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.Adler32;
import java.util.zip.CRC32;

/**
 * Writes a mask as an 8-bit grey PNG, in time that grows with its class boundaries and not with its area. A general
 * encoder takes a third of a 33 ms budget at 1080p. Here every run of pixels is a copy of the row above or of the pixel
 * before, in deflate's fixed Huffman code (RFC 1951, section 3.2.6). A workspace for one thread.
 */
public final class MaskPngEncoder {
    private static final int MIN_COPY = 3;
    private static final int MAX_COPY = 258;
    private static final int END_OF_BLOCK = 256;
    private static final int MAX_CODE_BITS = 9;
    /** Each number of {@link #MAX_CODE_BITS} bits, with those in reverse order. */
    private static final int[] REVERSED = IntStream.range(0, 1 << MAX_CODE_BITS)
            .map(code -> Integer.reverse(code) >>> (Integer.SIZE - MAX_CODE_BITS))
            .toArray();

    private final Adler32 adler = new Adler32();
    private ByteBuffer out = ByteBuffer.allocate(1 << 16);
    private long bits;
    private int bitCount;

    /** Returns a new array that holds the file. The width is at most {@link ImageHeader#MAX_SIDE}. */
    public byte[] encode(int width, int height, byte[] mask) {
        out.clear().putLong(0x89504E470D0A1A0AL);
        int chunk = startChunk("IHDR");
        out.putInt(width).putInt(height).put((byte) 8).putInt(0);
        endChunk(chunk);

        chunk = startChunk("IDAT");
        out.putShort((short) 0x7801);
        adler.reset();
        // The block header: this is the final block, and it uses the fixed code.
        put(3, 3);
        for (int row = 0; row < height; row++) {
            // A literal takes at most nine bits.
            if (out.remaining() < 2 * width + 64) {
                out = ByteBuffer.allocate(2 * out.capacity()).put(out.flip());
            }
            // Each row starts with its filter's number: 0, for none.
            symbol(0);
            adler.update(0);
            adler.update(mask, row * width, width);
            encodeRow(mask, row * width, width);
        }
        symbol(END_OF_BLOCK);
        for (; bitCount > 0; bitCount -= 8, bits >>>= 8) {
            out.put((byte) bits);
        }
        bitCount = 0;
        out.putInt((int) adler.getValue());
        endChunk(chunk);
        endChunk(startChunk("IEND"));
        return Arrays.copyOf(out.array(), out.position());
    }

    private void encodeRow(byte[] mask, int start, int width) {
        for (int at = start; at < start + width; ) {
            int limit = Math.min(MAX_COPY, start + width - at);
            int above = start == 0 ? 0 : repeats(mask, at, width, limit);
            int beside = at == start || above == limit ? 0 : repeats(mask, at, 1, limit);
            int length = Math.max(above, beside);
            if (length < MIN_COPY) {
                symbol(mask[at++] & 255);
            } else {
                copy(length, above > beside ? width + 1 : 1);
                at += length;
            }
        }
    }

    private static int repeats(byte[] mask, int at, int back, int limit) {
        int differs = Arrays.mismatch(mask, at, at + limit, mask, at - back, at - back + limit);
        return differs < 0 ? limit : differs;
    }

    /** Writes a copy. Deflate has four length codes and two distance codes for each number of extra bits. */
    private void copy(int length, int distance) {
        int rest = length - MIN_COPY;
        int extra = length == MAX_COPY ? 0 : Math.max(0, 29 - Integer.numberOfLeadingZeros(rest));
        symbol(length == MAX_COPY ? 285 : 257 + 4 * extra + (rest >> extra));
        put(rest & ((1 << extra) - 1), extra);
        rest = distance - 1;
        extra = Math.max(0, 30 - Integer.numberOfLeadingZeros(rest));
        code(2 * extra + (rest >> extra), 5);
        put(rest & ((1 << extra) - 1), extra);
    }

    private void symbol(int symbol) {
        if (symbol < 144) {
            code(0x30 + symbol, 8);
        } else if (symbol < 256) {
            code(0x190 + symbol - 144, 9);
        } else if (symbol < 280) {
            code(symbol - 256, 7);
        } else {
            code(0xC0 + symbol - 280, 8);
        }
    }

    /** Huffman codes are written most significant bit first, unlike every other value. */
    private void code(int code, int length) {
        put(REVERSED[code] >>> (MAX_CODE_BITS - length), length);
    }

    private void put(int value, int length) {
        bits |= (long) value << bitCount;
        bitCount += length;
        if (bitCount >= Integer.SIZE) {
            out.putInt(Integer.reverseBytes((int) bits));
            bits >>>= Integer.SIZE;
            bitCount -= Integer.SIZE;
        }
    }

    private int startChunk(String type) {
        int start = out.position();
        out.putInt(0).put(type.getBytes(UTF_8));
        return start;
    }

    private void endChunk(int start) {
        CRC32 checksum = new CRC32();
        checksum.update(out.array(), start + 4, out.position() - start - 4);
        out.putInt(start, out.position() - start - 8).putInt((int) checksum.getValue());
    }
}
