package dev.saccade.engine.internal.budget;

/**
 * What a frame may spend on detail, once its coarse probes have been fused.
 *
 * @param maxPixels the input pixels of all its fine probes together
 * @param endMs when those probes and the polish of the mask must have ended, counted from the frame's start; it may be
 *     infinite
 */
public record DetailAllowance(int maxPixels, double endMs) {
    /**
     * Under most budgets, a frame's fine probes have at most this many times the pixels of a whole-frame run. A 1080p
     * view is then explored in about 15 frames, and no frame takes much longer than the others.
     */
    static final int MAX_WHOLE_FRAMES = 2;

    /** With no deadline. */
    static DetailAllowance of(int maxPixels) {
        return new DetailAllowance(maxPixels, Double.POSITIVE_INFINITY);
    }

    /** With only this fraction of the time that is left at some moment. */
    public DetailAllowance withTimeFraction(double fraction, double elapsedMs) {
        return Double.isFinite(endMs)
                ? new DetailAllowance(maxPixels, elapsedMs + fraction * (endMs - elapsedMs))
                : this;
    }
}
