package dev.saccade.engine.internal.state;

import dev.saccade.engine.internal.belief.Fusion;

/**
 * What a camera has learned from its recent probes. Changes are fractions of the frame's labels.
 *
 * @param expectedChange a moving sum of the changes that the probes were expected to make
 * @param measuredChange the same of the changes that they made
 * @param surprise a moving mean of their {@link Fusion#surprise}. It is high when the optical flow cannot follow the
 *     frames, as at one frame a second
 * @param usage a moving mean of the input pixels that a frame chose to probe, as a fraction of a whole-frame run's.
 *     They count for less where the flow failed
 */
public record ProbeStatistics(float expectedChange, float measuredChange, float surprise, float usage) {
    /** Before the first probe. */
    public static final ProbeStatistics NONE = new ProbeStatistics(0, 0, 0, 0);

    /** The weight that the sums of changes keep at each probe, so that they span about the last twenty. */
    private static final float CHANGE_DECAY = 0.95f;

    /** The measured change over the expected one that is assumed at first; our clips give 0.25 to 0.6. */
    private static final float PRIOR_RATIO = 0.4f;

    /** The expected change that this prior counts as: about that of three probes. */
    private static final float PRIOR_WEIGHT = 0.03f;

    /** The ratio stays within this factor of the prior, so that a quiet spell cannot hide the next new object. */
    private static final float MAX_CORRECTION = 3;

    /** The weight of a whole-frame probe in the mean surprise. A window's is less, by its area. */
    private static final float SURPRISE_WEIGHT = 0.5f;

    /** The weight of a frame in the mean usage, which so spans about eight frames. */
    private static final float USAGE_WEIGHT = 0.125f;

    /** Refuses values that no probes could give. */
    public ProbeStatistics {
        float sum = expectedChange + measuredChange + surprise + usage;
        if (!(expectedChange >= 0 && measuredChange >= 0 && surprise >= 0 && usage >= 0 && Float.isFinite(sum))) {
            throw new IllegalArgumentException("the state's statistics are damaged");
        }
    }

    /** With the changes of one more probe. */
    public ProbeStatistics withChange(float expected, float measured) {
        return new ProbeStatistics(
                CHANGE_DECAY * expectedChange + expected, CHANGE_DECAY * measuredChange + measured, surprise, usage);
    }

    /** With the surprise of one more probe, which covered this fraction of the frame. */
    public ProbeStatistics withSurprise(float latest, float covered) {
        float mean = surprise + SURPRISE_WEIGHT * covered * (latest - surprise);
        return new ProbeStatistics(expectedChange, measuredChange, mean, usage);
    }

    /** With the usage of one more frame. */
    public ProbeStatistics withUsage(float latest) {
        return new ProbeStatistics(expectedChange, measuredChange, surprise, usage + USAGE_WEIGHT * (latest - usage));
    }

    /**
     * What to multiply an expected change by. Models differ in how sure they sound, and scenes in how well they can be
     * tracked.
     */
    public float calibration() {
        float ratio = (measuredChange + PRIOR_RATIO * PRIOR_WEIGHT) / (expectedChange + PRIOR_WEIGHT);
        return Math.max(PRIOR_RATIO / MAX_CORRECTION, Math.min(PRIOR_RATIO * MAX_CORRECTION, ratio));
    }
}
