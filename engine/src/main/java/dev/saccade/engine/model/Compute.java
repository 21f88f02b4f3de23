package dev.saccade.engine.model;

/**
 * What a network runs on.
 *
 * @param threads how many cores one call may use
 */
public record Compute(int threads, boolean cuda) {
    /** One core of the CPU. */
    public static final Compute ONE_CORE = new Compute(1, false);
}
