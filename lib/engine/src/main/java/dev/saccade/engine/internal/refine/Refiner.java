package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Runs;
import java.util.function.BooleanSupplier;

/**
 * The polish step: moves an observation's class boundaries to the image's edges before it is fused. The belief then
 * carries the result to later frames, so it is paid for once. A workspace for one thread and any frame size.
 */
public interface Refiner {
    /**
     * Refines an observation's cells in place.
     *
     * @param frame the frame that was observed
     * @param scores the size of the network's output
     * @param hasTime false once the refiner should stop and keep what it has
     * @return the number of solver steps that it took
     */
    int refine(Observation observation, Frame frame, Grid grid, Size scores, BooleanSupplier hasTime);

    /**
     * The same for some cells of a grid that spans the frame, which may have been refined before.
     *
     * @param cells packed, row by row. Those that are 0 are left out
     * @param edgeRuns where to look for class edges
     */
    int refineSparse(long[] cells, Size size, Runs edgeRuns, Frame frame, BooleanSupplier hasTime);
}
