package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Frame;
import dev.saccade.engine.internal.belief.Observation;
import java.util.function.BooleanSupplier;

/**
 * The polish step: moves an observation's class boundaries to the image's edges before it is fused. The belief then
 * carries the result to later frames, so it is paid for once. A workspace for one thread and any frame size.
 */
@FunctionalInterface
public interface Refiner {
    /** Leaves every observation as it is. */
    Refiner NONE = (observation, frame, stride, hasTime) -> 0;

    /**
     * Refines an observation's cells in place.
     *
     * @param frame the frame that was observed, in which a cell is two pixels by two
     * @param stride the pixels of that frame between two of the network's scores, along one side
     * @param hasTime false once the refiner should stop and keep what it has
     * @return the number of solver steps that it took
     */
    int refine(Observation observation, Frame frame, float stride, BooleanSupplier hasTime);
}
