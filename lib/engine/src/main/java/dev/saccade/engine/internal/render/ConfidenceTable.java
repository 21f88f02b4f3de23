package dev.saccade.engine.internal.render;

import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.Observation;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.model.Calibration;

/** Maps a label's probability and variance to its confidence: the calibrated chance, out of 255, that it is right. */
public final class ConfidenceTable {
    /** This much variance costs one unit of log-odds, so a sure label at the maximum variance ends near even odds. */
    private static final double VARIANCE_PER_LOG_ODDS = 48;

    private final byte[] table = new byte[256 * 256];

    /** Prepares for a model. */
    public ConfidenceTable(Calibration calibration) {
        for (int probability = 0; probability <= PackedCell.CERTAIN; probability++) {
            double logOdds = StrictMath.log((probability + 0.5) / (PackedCell.CERTAIN - probability + 0.5));
            for (int variance = 0; variance <= Belief.MAX_VARIANCE; variance++) {
                double calibrated =
                        calibration.slope() * (logOdds - variance / VARIANCE_PER_LOG_ODDS) + calibration.offset();
                table[probability * 256 + variance] = (byte) Math.round(255 / (1 + StrictMath.exp(-calibrated)));
            }
        }
    }

    /** Returns a new array with the confidence of each cell. */
    public byte[] of(ProbabilityMap map) {
        byte[] confidence = new byte[map.size().area()];
        for (int at = 0; at < confidence.length; at++) {
            confidence[at] = table[map.cells().probability(at) * 256 + (map.variance()[at] & 255)];
        }
        return confidence;
    }

    /** The same for a single observation at full resolution. */
    public byte[] of(Observation observation) {
        byte[] confidence = new byte[observation.box().size().area()];
        for (int at = 0; at < confidence.length; at++) {
            confidence[at] = table[PackedCell.probability(observation.cells()[at], 0) * 256 + Belief.VARIANCE_UNIT];
        }
        return confidence;
    }
}
