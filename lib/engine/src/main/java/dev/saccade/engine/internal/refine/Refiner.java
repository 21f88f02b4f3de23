package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.geometry.Grid;
import java.util.function.BooleanSupplier;

/**
 * The polish step: moves an observation's class boundaries to the image's edges before it is fused. The belief then
 * carries the result to later frames, so it is paid for once. A workspace for one thread and any frame size.
 */
@FunctionalInterface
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
}
