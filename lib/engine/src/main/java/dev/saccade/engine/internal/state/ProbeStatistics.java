package dev.saccade.engine.internal.state;

import dev.saccade.engine.internal.belief.Fusion;

/**
 * What a camera has learned from its recent probes.
 *
 * @param surprise a moving mean of their {@link Fusion#surprise}. It is high when the optical flow cannot follow the frames,
 *     as at one frame a second
 * @param usage a moving mean of the input pixels that a frame chose to probe, as a fraction of a whole-frame run's
 */
public record ProbeStatistics(float surprise, float usage) {
    /** Before the first probe. */
    public static final ProbeStatistics NONE = new ProbeStatistics(0, 0);

    /** The weight of a whole-frame probe in the mean surprise. A window's is less, by its area. */
    private static final float SURPRISE_WEIGHT = 0.5f;

    /** The weight of a frame in the mean usage, which so spans about eight frames. */
    private static final float USAGE_WEIGHT = 0.125f;

    /** Refuses values that no probes could give. */
    public ProbeStatistics {
        if (!(surprise >= 0 && usage >= 0 && Float.isFinite(surprise + usage))) {
            throw new IllegalArgumentException("the state's statistics are damaged");
        }
    }

    /** With the surprise of one more probe, which covered this fraction of the frame. */
    public ProbeStatistics withSurprise(float latest, float covered) {
        return new ProbeStatistics(surprise + SURPRISE_WEIGHT * covered * (latest - surprise), usage);
    }

    /** With the usage of one more frame. */
    public ProbeStatistics withUsage(float latest) {
        return new ProbeStatistics(surprise, usage + USAGE_WEIGHT * (latest - usage));
    }
}
