package dev.saccade.engine.model;

/**
 * Turns a label's log-odds into the chance that it is right: {@code sigmoid(slope * logOdds + offset)}.
 * {@code saccade eval} prints the values that fit a data set.
 */
public record Calibration(float slope, float offset) {
    /** The network's own word. */
    public static final Calibration NONE = new Calibration(1, 0);

    /** Refuses a map under which doubt could raise confidence. */
    public Calibration {
        if (!(slope > 0 && Float.isFinite(slope + offset))) {
            throw new ModelException("\"calibration\" needs a slope above 0 and an offset");
        }
    }
}
