package dev.saccade.engine.internal.belief;

import dev.saccade.engine.internal.motion.TileSet;

/**
 * The result of fusing one observation.
 *
 * @param relabelled the tiles in which it changed some label. The next update overwrites them
 * @param labelChange the fraction of the frame's labels that changed
 * @param surprise the fraction of the observed cells in which the belief and the observation were both sure, and disagreed
 */
public record Fusion(Posterior posterior, TileSet relabelled, float labelChange, float surprise) {}
