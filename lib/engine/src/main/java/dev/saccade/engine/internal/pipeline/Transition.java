package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Optional;

/**
 * How a frame follows the camera's last. It refers to workspaces, and is valid until the next frame.
 *
 * @param changed where the two differ; everywhere, if this frame starts a scene
 * @param flow back to the last frame; empty if nothing changed, or if this frame starts a scene
 * @param processNoise the variance that cells gained along that flow, on a grid half as fine as the belief's
 * @param elapsedSeconds between their captures: 0 if that is not known, and negative if time ran backwards
 * @param noiseFactor by which the belief's variance grew faster than usual; at least 1
 */
public record Transition(
        ChangedTiles changed, Optional<Flow> flow, byte[] processNoise, double elapsedSeconds, float noiseFactor) {
    /** With no flow. */
    Transition(ChangedTiles changed, double elapsedSeconds) {
        this(changed, Optional.empty(), new byte[0], elapsedSeconds, 1);
    }

    /** Whether part of the frame is as it was in the last. */
    boolean hasFixedCamera() {
        return !changed.isAll();
    }
}
