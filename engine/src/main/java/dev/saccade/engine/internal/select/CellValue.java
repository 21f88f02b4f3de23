package dev.saccade.engine.internal.select;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.Posterior;

/** How much a probe is expected to change each cell's label, on any scale that starts at 0. */
@FunctionalInterface
public interface CellValue {
    /** Out of 255. Even a certain cell is worth probing once its variance has grown enough. */
    int MIN_UNCERTAINTY = 2;
    /** Out of 255. It is added as the variance nears its maximum, as it does where a new object has appeared. */
    int LOST_TRACK_UNCERTAINTY = 48;

    /** The value of one cell. */
    float at(int x, int y);

    /** Judges each cell alone: the probability that its label is wrong, times its variance. */
    static CellValue uncertainty(Posterior posterior) {
        long[] cells = posterior.cells();
        byte[] variances = posterior.variance();
        int width = posterior.size().width();
        return (x, y) -> {
            int variance = variances[y * width + x] & 255;
            float lost = (float) variance / Belief.MAX_VARIANCE;
            return (PackedCell.CERTAIN
                            + MIN_UNCERTAINTY
                            + LOST_TRACK_UNCERTAINTY * lost * lost * lost
                            - PackedCell.probability(cells[y * width + x], 0))
                    * variance;
        };
    }
}
