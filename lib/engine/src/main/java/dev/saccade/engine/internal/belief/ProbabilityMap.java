package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import java.util.BitSet;

/**
 * The class probabilities from which a frame's mask is drawn. Hints edit {@code cells} in place. Unlike a
 * {@link Posterior} it cannot be fused with an observation, so those edits never reach the camera's belief.
 *
 * @param variance as in {@link Belief#variance}; for reading only
 * @param pinned the cells, counted row by row, whose class has been set by {@link #pin}
 */
public record ProbabilityMap(Size size, CellPlanes cells, byte[] variance, BitSet pinned) {
    /** With no cell pinned. */
    public ProbabilityMap(Size size, CellPlanes cells, byte[] variance) {
        this(size, cells, variance, new BitSet());
    }

    /** Makes a cell certain of a class, whatever finer probes have seen there. */
    public void pin(int x, int y, int label) {
        cells.set(y * size.width() + x, PackedCell.entry(label, PackedCell.CERTAIN, 0));
        pinned.set(y * size.width() + x);
    }
}
