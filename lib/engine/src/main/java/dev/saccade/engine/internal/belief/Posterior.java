package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;

/**
 * The class probabilities of the current frame, given all observations so far. It is the {@link Belief} resampled at
 * cell centres, which removes the subpixel offsets.
 *
 * <p>Only {@link BeliefFilter} makes one. The arrays are not copied, so a step that takes a posterior and returns a
 * newer value leaves the old one invalid.
 */
public final class Posterior {
    private final Belief belief;
    private final CellPlanes cells;

    Posterior(Belief belief, CellPlanes cells) {
        this.belief = belief;
        this.cells = cells;
    }

    /** The size of the grid. */
    public Size size() {
        return belief.size();
    }

    /** Each cell's probabilities. For reading only. */
    public CellPlanes cells() {
        return cells;
    }

    /** Each cell's variance, as in {@link Belief#variance}. For reading only. */
    public byte[] variance() {
        return belief.variance();
    }

    /** Whether nothing has been observed yet, as on a camera's first frame or after a scene cut. */
    public boolean isEmpty() {
        return belief.isEmpty();
    }

    /** Ends fusion for this frame, and hands the probabilities on to the steps that only shape the mask. */
    public ProbabilityMap toProbabilityMap() {
        return new ProbabilityMap(size(), cells, variance());
    }

    Belief belief() {
        return belief;
    }
}
