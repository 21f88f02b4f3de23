package dev.saccade.sink.h264;

import java.util.Arrays;

/** Writes NAL units, the pieces of an H.264 stream, bit by bit in the byte stream format of Annex B. */
final class NalWriter {
    private static final int START_CODE_BYTES = 4;
    private static final int EMULATION_PREVENTION_BYTE = 3;

    private byte[] bytes = new byte[1024];
    private int length;
    private int trailingZeros;
    /** Its low {@link #pendingBits} bits are not yet in {@link #bytes}. */
    private long pending;

    private int pendingBits;

    /** Starts a unit that later pictures depend on. */
    void start(int type) {
        makeRoom();
        for (int i = 1; i <= START_CODE_BYTES; i++) {
            bytes[length++] = (byte) (i == START_CODE_BYTES ? 1 : 0);
        }
        trailingZeros = 0;
        bits(0x60 | type, 8);
    }

    /** Writes a value in {@code count} bits, at most 31. */
    void bits(int value, int count) {
        pending = (pending << count) | value;
        pendingBits += count;
        if (pendingBits >= Integer.SIZE) {
            writeWholeBytes();
        }
    }

    void flag(boolean set) {
        bits(set ? 1 : 0, 1);
    }

    /** Writes an Exp-Golomb code, ue(v). */
    void unsigned(int value) {
        int digits = Integer.SIZE - Integer.numberOfLeadingZeros(value + 1);
        bits(0, digits - 1);
        bits(value + 1, digits);
    }

    /** Writes a signed Exp-Golomb code, se(v). */
    void signed(int value) {
        unsigned(value > 0 ? 2 * value - 1 : -2 * value);
    }

    /** Ends a unit with its stop bit. */
    void end() {
        bits(1, 1);
        bits(0, -pendingBits & 7);
        writeWholeBytes();
    }

    /** Removes and returns the units that have been written. */
    byte[] take() {
        byte[] units = Arrays.copyOf(bytes, length);
        length = 0;
        return units;
    }

    /** Two zeros and a byte of 3 or less would look like a start code, and get a 3 between them. */
    private void writeWholeBytes() {
        makeRoom();
        for (; pendingBits >= Byte.SIZE; pendingBits -= Byte.SIZE) {
            int next = (int) (pending >>> (pendingBits - Byte.SIZE)) & 255;
            if (trailingZeros == 2 && next <= EMULATION_PREVENTION_BYTE) {
                bytes[length++] = EMULATION_PREVENTION_BYTE;
                trailingZeros = 0;
            }
            bytes[length++] = (byte) next;
            trailingZeros = next == 0 ? trailingZeros + 1 : 0;
        }
    }

    private void makeRoom() {
        if (length + 2 * Long.BYTES > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * bytes.length);
        }
    }
}
