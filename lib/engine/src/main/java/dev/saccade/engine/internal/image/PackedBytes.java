package dev.saccade.engine.internal.image;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads eight bytes of an array at once, so that a loop can pass quickly over those in which nothing happens. */
public final class PackedBytes {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

    private PackedBytes() {}

    /** The eight bytes from an index, with the first in the low bits. Those past the array's end are zero. */
    public static long get(byte[] bytes, int at) {
        int last = bytes.length - Long.BYTES;
        return at <= last ? (long) LONGS.get(bytes, at) : getNearEnd(bytes, at);
    }

    private static long getNearEnd(byte[] bytes, int at) {
        long packed = 0;
        for (int i = bytes.length - 1; i >= at; i--) {
            packed = (packed << Byte.SIZE) | (bytes[i] & 255);
        }
        return packed;
    }

    /** A mask with one bit for each of the first {@code count} bytes that is not zero. {@code count} is at least 1. */
    public static long nonZero(long packed, int count) {
        long topBits = (((packed & LOW_BITS) + LOW_BITS) | packed) & ~LOW_BITS;
        return topBits & (-1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - count)));
    }

    /** Whether any unsigned byte of an array is at least {@code limit}, which is from 1 to 128. */
    public static boolean anyAtLeast(byte[] bytes, int limit) {
        long toTopBit = (128 - limit) * 0x0101010101010101L;
        long found = 0;
        for (int at = 0; at < bytes.length; at += Long.BYTES) {
            long packed = get(bytes, at);
            found |= packed | ((packed & LOW_BITS) + toTopBit);
        }
        return (found & ~LOW_BITS) != 0;
    }

    /** The place, from 0 to 7, of the first byte in a mask. {@code mask & (mask - 1)} removes that byte. */
    public static int first(long mask) {
        return Long.numberOfTrailingZeros(mask) / Byte.SIZE;
    }
}
