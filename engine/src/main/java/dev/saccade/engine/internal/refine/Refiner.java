package dev.saccade.engine.internal.refine;

import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.belief.RegionLabels;
import java.util.function.BooleanSupplier;

/** The polish step: sharpens a frame's class probabilities before its mask is drawn. */
public interface Refiner {
    /**
     * Refines a map in place.
     *
     * @param lab the frame on the map's grid, as three planes of 8-bit Lab
     * @param regionLabels the labelling that Active MAP found for this frame
     * @param effort the fraction of its full work that there is time for, above 0 and at most 1
     * @param hasTime false once the refiner should stop and return what it has
     */
    Result refine(ProbabilityMap map, byte[][] lab, RegionLabels regionLabels, double effort, BooleanSupplier hasTime);

    /** The refined map, and the number of solver steps that it took. */
    record Result(ProbabilityMap map, int steps) {}
}
