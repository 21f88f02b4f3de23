package dev.saccade.engine.internal.pipeline;

import java.util.OptionalLong;

/**
 * Makes detail give way on workers that are overloaded, for the frames that have a deadline. Each overload halves the
 * part of a frame's spare time that detail may take, and that part grows back steadily. It is thread-safe.
 */
public final class DetailThrottle {
    /** Counted in time and not in frames, since many cameras would undo each cut before it could show. */
    private static final double RECOVERY_NANOS = 30e9;

    /** Below this fraction a camera drops its detail, since even carrying and drawing it takes time. */
    private static final double MIN_TO_KEEP = 0.05;

    /** Above this it starts again. The gap keeps it from exploring its view over and over. */
    private static final double MIN_TO_START = 0.25;

    private double timeFraction = 1;
    private OptionalLong lastNanos = OptionalLong.empty();

    synchronized void recordOverload() {
        timeFraction /= 2;
    }

    /** Notes a reading of a steady clock. */
    public synchronized void advanceTo(long nanos) {
        timeFraction = Math.min(1, timeFraction + Math.max(0, nanos - lastNanos.orElse(nanos)) / RECOVERY_NANOS);
        lastNanos = OptionalLong.of(nanos);
    }

    /** The fraction of a frame's spare time that detail may take. */
    synchronized double timeFraction() {
        return timeFraction;
    }

    /** Whether a camera may have detail at all, given whether its last frame had. */
    synchronized boolean admits(boolean hadDetail) {
        return timeFraction >= (hadDetail ? MIN_TO_KEEP : MIN_TO_START);
    }
}
