package dev.saccade.engine.belief;

import dev.saccade.engine.image.Box;

/**
 * A network's answer for a box of the grid.
 *
 * @param cells row by row within the box; see {@link Cells}. The array may be longer
 * @param variance of the answer away from its cut edges, where a full-resolution one has 1
 */
public record Evidence(Box box, long[] cells, float variance) {}
