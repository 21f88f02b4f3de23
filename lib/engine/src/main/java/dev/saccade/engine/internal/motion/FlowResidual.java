package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;

/**
 * The photometric error of a flow: the difference, in grey levels, between the current frame and the warped previous
 * one.
 *
 * @param levels each pixel's absolute error, row by row
 * @param mean the mean of {@code levels}
 * @param contrast the current frame's mean absolute deviation from its mean brightness
 * @param gradient the mean absolute difference between neighbouring pixels of the current frame
 * @param exposureChange how much brighter the frame became on average; it is not counted in {@code levels}
 */
public record FlowResidual(
        Size size, float[] levels, float mean, float contrast, float gradient, float exposureChange) {
    /**
     * A mean error above this fraction of the contrast is a scene cut. Correctly tracked motion measured under 0.18,
     * and a cut to a similar street over 0.17.
     */
    private static final float CUT_CONTRAST_FRACTION = 0.2f;
    /** Keeps sensor noise in a dark or blank picture from looking like a cut. */
    private static final float NOISE_LEVELS = 3;
    /** Automatic exposure never changes this much in one frame, so the lights went on or off. */
    private static final float CUT_EXPOSURE_CHANGE = 40;

    /**
     * The mean error beyond noise, in units of the error that a shift by one pixel would cause. Unlike the error
     * itself, it is high when the flow fails in a dim or smooth picture too.
     */
    public float misalignment() {
        return Math.max(0, mean - NOISE_LEVELS) / Math.max(NOISE_LEVELS, gradient);
    }

    /** Whether the two frames show different scenes. */
    public boolean isSceneCut() {
        return mean > NOISE_LEVELS + CUT_CONTRAST_FRACTION * contrast || Math.abs(exposureChange) > CUT_EXPOSURE_CHANGE;
    }
}
