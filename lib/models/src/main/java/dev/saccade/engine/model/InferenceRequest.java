package dev.saccade.engine.model;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Frame;
import dev.saccade.engine.image.Size;
import java.util.Arrays;

/**
 * What a {@link Network} is asked to score. Most networks need only {@link #pixels}.
 *
 * @param frame the whole frame, valid during the call. It has the model's working size, or the camera's own if the
 *     request is finer than that, as {@link ModelInfo#detail} allows
 * @param region the part of the frame to score, in its pixels
 * @param inputSize the resolution that the budget pays for. It is one that the {@link ModelInfo} allows
 * @param mirrored whether to score the region flipped left to right; never true unless {@link ModelInfo#mirror} is
 * @param deadline after which the scores would be too late to use
 */
public record InferenceRequest(Frame frame, Box region, Size inputSize, boolean mirrored, Deadline deadline) {
    /**
     * The region, scaled to the input size and mirrored if asked: exactly three bytes a pixel, blue, green and red, row
     * by row. The next call may overwrite them. {@link Frame#crop} gives the same without ever copying.
     */
    public byte[] pixels() {
        byte[] bgr = frame.crop(region, inputSize, mirrored);
        return bgr.length == 3 * inputSize.area() ? bgr : Arrays.copyOf(bgr, 3 * inputSize.area());
    }
}
