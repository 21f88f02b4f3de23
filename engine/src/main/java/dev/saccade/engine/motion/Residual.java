package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;

/**
 * What a flow leaves unexplained, in grey levels.
 *
 * @param levels row by row
 * @param mean of the levels
 * @param contrast the frame's mean distance from its own mean
 * @param shift how much brighter the frame became
 */
public record Residual(Size size, float[] levels, float mean, float contrast, float shift) {
    /**
     * Of the contrast. Motion that the flow follows left under 0.18 unexplained, and a cut to a like street over 0.17.
     */
    private static final float CUT_SHARE = 0.2f;
    /** Keeps sensor noise in a dark or blank picture from looking like a cut. */
    private static final float NOISE = 3;
    /** No exposure control moves this far in a frame: the lights went on or off. */
    private static final float CUT_SHIFT = 40;

    /** Whether the two frames show different scenes. */
    public boolean isCut() {
        return mean > NOISE + CUT_SHARE * contrast || Math.abs(shift) > CUT_SHIFT;
    }
}
