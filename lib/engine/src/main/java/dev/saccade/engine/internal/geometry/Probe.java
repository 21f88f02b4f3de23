package dev.saccade.engine.internal.geometry;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;

/**
 * One call of the network: a box of the frame, at a scale.
 *
 * @param region in the camera's own pixels
 * @param input the size to which the region is scaled for the network
 * @param mirrored whether the network sees it flipped left to right
 * @param refresh whether it is made because some label has gone unconfirmed for too long
 * @param expectedChange the fraction of the frame's labels that it is expected to change, before calibration; 0 if it was chosen without
 *     scoring
 */
public record Probe(Box region, Size input, boolean mirrored, boolean refresh, float expectedChange) {
    /** An ordinary probe that is not flipped. */
    public Probe(Box region, Size input) {
        this(region, input, false, false, 0);
    }

    /** The same probe, as a refresh. */
    public Probe asRefresh() {
        return new Probe(region, input, mirrored, true, expectedChange);
    }

    /** The same probe, flipped. */
    public Probe mirror() {
        return new Probe(region, input, !mirrored, refresh, expectedChange);
    }

    /** The same probe, with its expected change. */
    public Probe expecting(float change) {
        return new Probe(region, input, mirrored, refresh, change);
    }

    /** The number of input pixels. */
    public int pixels() {
        return input.area();
    }
}
