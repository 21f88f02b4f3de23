package dev.saccade.engine.model;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;

/**
 * What a {@link Network} is asked to score. Most networks need only {@link #pixels}.
 *
 * @param frame the whole frame at the model's working size, valid during the call
 * @param region the part of the frame to score, in its pixels
 * @param inputSize the resolution that the budget pays for. It is one that the {@link ModelInfo} allows
 * @param mirrored whether to score the region flipped left to right; never true unless {@link ModelInfo#mirror} is
 * @param deadline after which the scores would be too late to use
 */
public record InferenceRequest(Frame frame, Box region, Size inputSize, boolean mirrored, Deadline deadline) {
    /** The region, scaled to the input size and mirrored if asked, as {@link Frame#crop} gives it. */
    public byte[] pixels() {
        return frame.crop(region, inputSize, mirrored);
    }
}
