package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.PackedBytes;
import java.util.Arrays;

/**
 * What is known of one camera's view: class probabilities on a grid of cells, with their variance and
 * age. Each is a plane that runs row by row. Every value is quantised, so a stored belief continues exactly.
 *
 * <p>Warping copies each cell from the nearest source cell, and keeps the rounding error as a subpixel offset.
 * Interpolating in every frame would blur a thin pole away within a few frames.
 *
 * @param variance unsigned; {@link #VARIANCE_UNIT} is that of one observation at full resolution
 * @param age unsigned: frames since an observation confirmed or replaced the cell's label, or a refresh checked it
 * @param subpixelOffsetX signed, in units of {@code 1 / OFFSET_UNIT} cell: how far the cell is from where its
 *     probabilities were observed
 */
public record Belief(
        Size size, CellPlanes cells, byte[] variance, byte[] age, byte[] subpixelOffsetX, byte[] subpixelOffsetY) {
    /** The stored variance of one observation at full resolution. */
    public static final int VARIANCE_UNIT = 16;
    /** The stored variance of a cell about which nothing is known. */
    public static final int MAX_VARIANCE = 255;

    /**
     * Where the picture has not changed, the network would repeat what it said, so a cell with at most this variance
     * has nothing to gain. More is left by a coarse probe, a window's edge or earlier motion.
     */
    public static final int SETTLED_VARIANCE = 3 * VARIANCE_UNIT / 2;

    /** When any cell's evidence is this many frames old, the next probe is a refresh of the whole frame. */
    public static final int MAX_AGE = 30;

    static final int OFFSET_UNIT = 32;

    /** A belief with no evidence yet. */
    public static Belief empty(Size size) {
        int area = size.area();
        return new Belief(size, new CellPlanes(area), new byte[area], new byte[area], new byte[area], new byte[area]);
    }

    /** Drops all evidence. */
    public void clear() {
        cells.clear();
        Arrays.fill(subpixelOffsetX, (byte) 0);
        Arrays.fill(subpixelOffsetY, (byte) 0);
    }

    /**
     * Whether there is no evidence. The first observation always covers the whole frame, so checking one cell is
     * enough.
     */
    public boolean isEmpty() {
        return cells.get(0) == 0;
    }

    /** Adds a frame to every cell's age. */
    public void advanceAge() {
        for (int at = 0; at < age.length; at++) {
            age[at] = (byte) Math.min(255, (age[at] & 255) + 1);
        }
    }

    /** Overwrites every cell's age. */
    public void setAllAges(int frames) {
        Arrays.fill(age, (byte) frames);
    }

    /** Whether any cell has reached {@link #MAX_AGE}. */
    public boolean isDueForRefresh() {
        return PackedBytes.anyAtLeast(age, MAX_AGE);
    }

    /** Whether every class in every cell is one of a model that has this many. */
    public boolean hasOnlyClassesBelow(int classes) {
        for (int at = 0; at < size.area(); at++) {
            if (PackedCell.maxLabel(cells.get(at)) >= classes) {
                return false;
            }
        }
        return true;
    }

    /** Overwrites {@code count} cells from the index {@code at} with those of another belief. */
    void copyFrom(Belief other, int at, int count) {
        cells.copyFrom(other.cells, at, count);
        System.arraycopy(other.variance, at, variance, at, count);
        System.arraycopy(other.age, at, age, at, count);
        System.arraycopy(other.subpixelOffsetX, at, subpixelOffsetX, at, count);
        System.arraycopy(other.subpixelOffsetY, at, subpixelOffsetY, at, count);
    }
}
