package dev.saccade.media.video;

import java.io.ByteArrayOutputStream;

/** Writes the fields of one NAL unit. */
final class NalBuilder {
    private final StringBuilder bits = new StringBuilder();

    static NalBuilder h264(int type, boolean reference) {
        return new NalBuilder().bits(3, reference ? 3 : 0).bits(5, type);
    }

    static NalBuilder h265(int type, int layer) {
        return new NalBuilder().bits(7, type).bits(6, layer).bits(3, 1);
    }

    NalBuilder bits(int count, long value) {
        for (int bit = count - 1; bit >= 0; bit--) {
            bits.append(bit < Long.SIZE ? value >> bit & 1 : 0);
        }
        return this;
    }

    /** Writes a flag, and returns it. */
    boolean flag(boolean value) {
        bits(1, value ? 1 : 0);
        return value;
    }

    NalBuilder unsigned(int value) {
        return bits(2 * (Integer.SIZE - Integer.numberOfLeadingZeros(value + 1)) - 1, value + 1);
    }

    NalBuilder signed(int value) {
        return unsigned(value > 0 ? 2 * value - 1 : -2 * value);
    }

    /** The units with their start codes, closing bits and emulation prevention. */
    static byte[] stream(NalBuilder... units) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (NalBuilder unit : units) {
            String padded = unit.bits + "10000000";
            out.writeBytes(new byte[] {0, 0, 0, 1});
            for (int at = 0, zeros = 0; at <= unit.bits.length(); at += Byte.SIZE) {
                int value = Integer.parseInt(padded, at, at + Byte.SIZE, 2);
                if (zeros >= 2 && value <= 3) {
                    out.write(3);
                    zeros = 0;
                }
                out.write(value);
                zeros = value == 0 ? zeros + 1 : 0;
            }
        }
        return out.toByteArray();
    }
}
