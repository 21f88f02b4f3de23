package dev.saccade.engine.internal.belief;

import java.util.Arrays;
import java.util.List;

/**
 * The class probabilities of a grid's cells, as a plane for each rank. A plane runs row by row, and holds the 16-bit
 * entries that {@link PackedCell} describes. So a loop over labels reads only the first plane, and neighbouring cells fill
 * the lanes of a vector.
 */
public record CellPlanes(char[] first, char[] second, char[] third) {
    /** This many cells, with no entries. */
    public CellPlanes(int count) {
        this(new char[count], new char[count], new char[count]);
    }

    /** The number of cells. */
    public int count() {
        return first.length;
    }

    /** A cell's best class. */
    public int label(int at) {
        return first[at] & 255;
    }

    /** The probability of that class. */
    public int probability(int at) {
        return first[at] >> 8;
    }

    /** A whole cell, packed. */
    public long get(int at) {
        return first[at] | (long) second[at] << 16 | (long) third[at] << 32;
    }

    /** Overwrites a cell with a packed one. */
    public void set(int at, long cell) {
        first[at] = (char) cell;
        second[at] = (char) (cell >>> 16);
        third[at] = (char) (cell >>> 32);
    }

    /** Overwrites a cell with one of other planes. */
    void set(int at, CellPlanes other, int from) {
        first[at] = other.first[from];
        second[at] = other.second[from];
        third[at] = other.third[from];
    }

    /** Overwrites {@code count} cells from the index {@code at} with the same cells of other planes. */
    public void copyFrom(CellPlanes other, int at, int count) {
        copyFrom(other, at, at, count);
    }

    /** The same with the cells from another index. */
    void copyFrom(CellPlanes other, int from, int at, int count) {
        System.arraycopy(other.first, from, first, at, count);
        System.arraycopy(other.second, from, second, at, count);
        System.arraycopy(other.third, from, third, at, count);
    }

    void clear() {
        List.of(first, second, third).forEach(plane -> Arrays.fill(plane, (char) 0));
    }
}
