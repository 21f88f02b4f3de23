package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;

/**
 * The result of one probe: the network's class probabilities for a box of the grid.
 *
 * @param cells row by row within the box, packed as {@link PackedCell} describes. The array may be longer
 * @param variance away from the box's edges, where an observation at full resolution has 1
 * @param refresh whether it was made because evidence had grown too old, and so must outweigh that evidence
 */
public record Observation(Box box, long[] cells, float variance, boolean refresh) {}
