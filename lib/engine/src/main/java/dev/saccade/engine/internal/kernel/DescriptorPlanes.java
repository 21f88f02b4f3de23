package dev.saccade.engine.internal.kernel;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A Lab frame as {@link NeighbourSearch} compares it: three planes of values from 0 to 127, for lightness, red and
 * yellow. The planes have a border, so that a search near the frame's edge needs no special case.
 */
public final class DescriptorPlanes {
    /** Colour tells classes apart better than lightness does, but varies far less, so it is stretched by this. */
    static final int COLOUR_GAIN = 5;

    /** The red of the border. It is so far from any real value that no cell matches the border. */
    static final short OUTSIDE = 2000;

    private static final int BORDER = NeighbourSearch.REACH;
    private static final int[] STRETCHED = IntStream.range(0, 256)
            .map(value -> Math.max(0, Math.min(127, 64 + COLOUR_GAIN * (value - 128))))
            .toArray();

    final int width;
    final int stride;
    final short[] lightness;
    final short[] red;
    final short[] yellow;

    /** Allocates for a grid. */
    public DescriptorPlanes(int width, int height) {
        this.width = width;
        stride = width + 2 * BORDER;
        // A search reads whole vectors, and so may pass the end of the last row.
        int length = stride * (height + 2 * BORDER) + Kernels.MIN_WIDTH;
        lightness = new short[length];
        red = new short[length];
        yellow = new short[length];
        Arrays.fill(red, OUTSIDE);
    }

    /** The index of a cell in the planes. */
    public int index(int x, int y) {
        return (y + BORDER) * stride + x + BORDER;
    }

    /** Overwrites a cell, given its lightness from 0 to 127 and its 8-bit Lab colour. */
    public void set(int index, int halfLightness, byte labA, byte labB) {
        lightness[index] = (short) halfLightness;
        red[index] = (short) STRETCHED[labA & 255];
        yellow[index] = (short) STRETCHED[labB & 255];
    }

    /** Overwrites {@code count} cells with those of other planes of the same size. */
    public void copyFrom(DescriptorPlanes other, int index, int count) {
        System.arraycopy(other.lightness, index, lightness, index, count);
        System.arraycopy(other.red, index, red, index, count);
        System.arraycopy(other.yellow, index, yellow, index, count);
    }
}
