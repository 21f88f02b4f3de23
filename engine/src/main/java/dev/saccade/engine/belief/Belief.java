package dev.saccade.engine.belief;

import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * A camera's evidence on a grid at half the working size, row by row. Every value is already quantised, so a
 * stored belief continues exactly.
 *
 * <p>Carrying copies each cell from its nearest source and notes the slip: how far the cell's true place is from
 * where its classes were observed. Interpolating instead would blur a thin pole away within a few frames.
 *
 * @param cells see {@link Cells}
 * @param variance unsigned, in units of {@code 1 / VARIANCE_UNIT} of a full-resolution observation's
 * @param age unsigned: frames since the network saw the cell
 * @param slipX signed, in units of {@code 1 / SLIP_UNIT} cell
 */
public record Belief(Size size, long[] cells, byte[] variance, byte[] age, byte[] slipX, byte[] slipY) {
    /** The stored variance of one observation at full resolution. */
    public static final int VARIANCE_UNIT = 16;
    /** The stored variance of a cell about which nothing is known. */
    public static final int MOST_VARIANCE = 255;

    static final int SLIP_UNIT = 32;

    /** A belief with no evidence yet. */
    public static Belief blank(Size size) {
        int area = size.area();
        return new Belief(size, new long[area], new byte[area], new byte[area], new byte[area], new byte[area]);
    }

    /** Drops all evidence. */
    public void forget() {
        Arrays.fill(cells, 0);
    }

    /** Whether there is no evidence. The first probe covers the whole frame, so one cell tells. */
    public boolean isBlank() {
        return cells[0] == 0;
    }

    /** The age of the cell that the network saw longest ago. */
    public int oldest() {
        int oldest = 0;
        for (byte frames : age) {
            oldest = Math.max(oldest, frames & 255);
        }
        return oldest;
    }

    void copyFrom(Belief other) {
        System.arraycopy(other.cells, 0, cells, 0, cells.length);
        System.arraycopy(other.variance, 0, variance, 0, cells.length);
        System.arraycopy(other.age, 0, age, 0, cells.length);
        System.arraycopy(other.slipX, 0, slipX, 0, cells.length);
        System.arraycopy(other.slipY, 0, slipY, 0, cells.length);
    }
}
