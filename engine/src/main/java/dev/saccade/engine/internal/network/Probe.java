package dev.saccade.engine.internal.network;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.Scores;

/**
 * One call of the network.
 *
 * @param box the cells of the grid that it covers
 * @param input the size to which they are scaled for the network
 * @param variance of its observation, where one at full resolution has 1
 * @param mirrored whether the network sees the box flipped left to right
 * @param refresh whether it is made because evidence has grown too old
 * @param expectedChange the fraction of the frame's labels that it is expected to change, before calibration; 0 if it
 *     was chosen without scoring
 */
public record Probe(Box box, Size input, float variance, boolean mirrored, boolean refresh, float expectedChange) {
    /** An ordinary probe that is not flipped. */
    public Probe(Box box, Size input, float variance) {
        this(box, input, variance, false, false, 0);
    }

    /** The same probe, as a refresh. */
    public Probe asRefresh() {
        return new Probe(box, input, variance, mirrored, true, expectedChange);
    }

    /** The same probe, flipped. */
    public Probe mirror() {
        return new Probe(box, input, variance, !mirrored, refresh, expectedChange);
    }

    /** The same probe, with its expected change. */
    public Probe expecting(float change) {
        return new Probe(box, input, variance, mirrored, refresh, change);
    }

    /** The number of input pixels. */
    public int pixels() {
        return input.area();
    }

    /** The number of cells covered. */
    public int cells() {
        return box.width() * box.height();
    }

    /** The pixels of the working frame between two of this probe's scores, along one side. */
    public float strideOf(Scores scores) {
        return (float) Math.sqrt((double) region().size().area() / scores.size().area());
    }

    /** The box in pixels of the working frame, where a cell is two by two. */
    Box region() {
        return new Box(2 * box.left(), 2 * box.top(), 2 * box.width(), 2 * box.height());
    }
}
