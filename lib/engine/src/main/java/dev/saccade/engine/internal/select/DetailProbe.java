package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.geometry.Probe;

/**
 * A probe finer than the working size.
 *
 * @param level the index of its zoom, from the coarsest
 * @param core the tiles that it will see well
 * @param explores whether it is made because some of them have never been seen at this zoom
 */
public record DetailProbe(Probe probe, int level, Box core, boolean explores) {}
