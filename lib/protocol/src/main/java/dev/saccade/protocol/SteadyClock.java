package dev.saccade.protocol;

import java.util.concurrent.TimeUnit;

/**
 * The time since 1970 as the wall clock had it when the process started, plus the time that has passed since. It does
 * not move when the wall clock is set, so it is for timeouts and ages, and never for a time that is shown or published.
 */
public final class SteadyClock {
    private static final long START_MS = System.currentTimeMillis();
    private static final long START_NANOS = System.nanoTime();

    private SteadyClock() {}

    /** The time now, in milliseconds. */
    public static long millis() {
        return START_MS + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - START_NANOS);
    }
}
