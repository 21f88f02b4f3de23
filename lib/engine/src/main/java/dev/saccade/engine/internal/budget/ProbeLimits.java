package dev.saccade.engine.internal.budget;

/**
 * The sizes of probe that a model takes at one working size, in input pixels.
 *
 * @param minPixels the smallest useful probe
 * @param maxPixels the whole frame at full resolution
 * @param pixelsPerCell the input pixels of one cell at full resolution
 */
public record ProbeLimits(int minPixels, int maxPixels, int pixelsPerCell) {}
