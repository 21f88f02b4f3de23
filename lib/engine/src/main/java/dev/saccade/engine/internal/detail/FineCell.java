package dev.saccade.engine.internal.detail;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.PackedCell;

/**
 * Packs one fine cell's evidence into a long. A cell with no evidence is 0.
 *
 * <pre>
 * bits  63-60      59-56      55-48      47-0
 *       offset y   offset x   variance   a {@link PackedCell}
 * </pre>
 *
 * The variance and the signed subpixel offsets mean what a {@link Belief}'s do.
 */
final class FineCell {
    static final int OFFSET_BITS = 3;

    /** The stored offset of one cell. */
    static final int OFFSET_UNIT = 1 << OFFSET_BITS;

    private static final long CLASSES = (1L << 48) - 1;

    private FineCell() {}

    /** Evidence that is too uncertain to store is none. */
    static long of(long classes, int variance, int offsetX, int offsetY) {
        return variance >= Belief.MAX_VARIANCE
                ? 0
                : classes | (long) variance << 48 | packOffset(offsetX) << 56 | packOffset(offsetY) << 60;
    }

    private static long packOffset(int offset) {
        return Math.max(-OFFSET_UNIT, Math.min(OFFSET_UNIT - 1, offset)) & 15;
    }

    static long classes(long cell) {
        return cell & CLASSES;
    }

    static int variance(long cell) {
        return (int) (cell >>> 48) & 255;
    }

    static int offsetX(long cell) {
        return (int) (cell << 4 >> 60);
    }

    static int offsetY(long cell) {
        return (int) (cell >> 60);
    }
}
