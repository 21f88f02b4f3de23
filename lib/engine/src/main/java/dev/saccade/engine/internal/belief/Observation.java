package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.geometry.Probe;

/**
 * What a probe saw: the network's class probabilities for a box of the grid. Both arrays run row by row within the box,
 * and may be longer than it.
 *
 * @param frame the number of the camera's frame that the probe saw
 * @param cells packed as {@link PackedCell} describes
 * @param variance of each cell, where one seen at full resolution has 1; infinite if the cell was not seen
 */
public record Observation(Probe probe, long frame, Box box, long[] cells, float[] variance) {}
