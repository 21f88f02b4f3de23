package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Optional;

/**
 * How a frame follows the camera's last. It refers to workspaces, and is valid until the next frame.
 *
 * @param changed where the two differ; everywhere, if this frame starts a scene
 * @param flow back to the last frame; empty if nothing changed, or if this frame starts a scene
 * @param elapsedSeconds between their captures: 0 if that is not known, and negative if time ran backwards
 * @param noiseFactor by which the belief's variance grew faster than usual; at least 1
 */
public record Transition(ChangedTiles changed, Optional<Flow> flow, double elapsedSeconds, float noiseFactor) {
    /** Whether part of the frame is as it was in the last. */
    boolean hasFixedCamera() {
        return !changed.isAll();
    }
}
