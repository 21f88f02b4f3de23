package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;

/**
 * The class probabilities from which a frame's mask is drawn. Hints edit {@code cells} in place. Unlike a
 * {@link Posterior} it cannot be fused with an observation, so those edits never reach the camera's belief.
 *
 * @param variance as in {@link Belief#variance}; for reading only
 */
public record ProbabilityMap(Size size, CellPlanes cells, byte[] variance) {}
