package dev.saccade.engine.motion;

/**
 * How a frame differs from the one before.
 *
 * @param flow on the belief's grid
 * @param coarse the same on a grid half as fine, before any cell was matched again
 * @param residual what {@code coarse} leaves unexplained
 * @param focus where {@code flow} was matched cell by cell
 */
public record Motion(Flow flow, Flow coarse, Residual residual, Focus focus) {}
