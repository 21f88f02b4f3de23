package dev.saccade.engine.belief;

import dev.saccade.engine.model.Calibration;
import org.jspecify.annotations.Nullable;

/** How likely a cell's label is to be right, from 0 to 255. It falls as the evidence ages and its variance grows. */
public final class Confidence {
    /** Stored variance for each unit of log-odds lost: a cell that nothing is known about ends near even odds. */
    private static final double VARIANCE_PER_LOG_ODDS = 48;

    private final byte[] table = new byte[256 * 256];

    /** Prepares for a model. */
    public Confidence(Calibration calibration) {
        for (int share = 0; share <= Cells.WHOLE; share++) {
            double logOdds = StrictMath.log((share + 0.5) / (Cells.WHOLE - share + 0.5));
            for (int variance = 0; variance <= Belief.MOST_VARIANCE; variance++) {
                double calibrated =
                        calibration.slope() * (logOdds - variance / VARIANCE_PER_LOG_ODDS) + calibration.offset();
                table[share * 256 + variance] = (byte) Math.round(255 / (1 + StrictMath.exp(-calibrated)));
            }
        }
    }

    /** The confidence of each of the first {@code count} cells; with no variances, of fresh evidence. */
    public byte[] of(long[] cells, byte @Nullable [] variance, int count) {
        byte[] confidence = new byte[count];
        for (int at = 0; at < count; at++) {
            confidence[at] = table[
                    Cells.share(cells[at], 0) * 256 + (variance == null ? Belief.VARIANCE_UNIT : variance[at] & 255)];
        }
        return confidence;
    }
}
