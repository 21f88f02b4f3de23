package dev.saccade.engine.internal.belief;

/**
 * The result of fusing one observation.
 *
 * @param labelChange the fraction of the frame's labels that changed
 * @param surprise the fraction of the observed cells in which the belief and the observation were both sure, and disagreed
 */
public record Fusion(Posterior posterior, float labelChange, float surprise) {}
