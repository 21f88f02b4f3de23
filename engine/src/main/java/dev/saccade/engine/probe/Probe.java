package dev.saccade.engine.probe;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;

/**
 * One look by the network.
 *
 * @param box the cells that it sees
 * @param input the size that they are scaled to
 * @param variance of its answer, where a look at the model's best resolution has 1
 * @param mirrored whether the network sees them left for right
 */
public record Probe(Box box, Size input, float variance, boolean mirrored) {
    Probe mirror() {
        return new Probe(box, input, variance, !mirrored);
    }
}
