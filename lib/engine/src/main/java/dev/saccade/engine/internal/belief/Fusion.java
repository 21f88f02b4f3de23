package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;

/**
 * The result of fusing one observation.
 *
 * @param box the cells that it covered, in the current frame
 * @param labelChange the fraction of the frame's labels that changed
 * @param surprise the fraction of the observed cells in which the belief and the observation were both sure, and disagreed
 */
public record Fusion(Posterior posterior, Box box, float labelChange, float surprise) {}
