package dev.saccade.engine.model;

/**
 * Turns a label's log-odds into the chance that it is right: {@code sigmoid(slope * logOdds + offset)}.
 * {@code saccade eval} prints the values that fit a data set.
 */
public record Calibration(float slope, float offset) {
    /** Leaves the network's own probabilities as they are. */
    public static final Calibration NONE = new Calibration(1, 0);

    /** Refuses a slope that would give a less probable label more confidence. */
    public Calibration {
        if (!(slope > 0 && Float.isFinite(slope + offset))) {
            throw new ModelException("\"calibration\" needs a slope above 0 and an offset");
        }
    }
}
