package dev.saccade.cli.broker;

import dev.saccade.protocol.SteadyClock;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/**
 * The embedded broker's clock. It gives records their timestamps, so unlike {@link Time#SYSTEM} in this program it
 * follows the wall clock when that is set. Only retention follows a step forward late, since a step of more than a
 * topic's retention would have it delete the records that are just about to be read.
 */
final class WallTime implements Time {
    /** Time for the services to read what was published before the step. */
    private static final long RETENTION_DELAY_MS = Duration.ofMinutes(5).toMillis();
    /** Far more than the two clocks differ from one reading to the next, and far less than any retention. */
    private static final long MIN_STEP_MS = 10_000;

    private final LongSupplier wallMs;
    private final LongSupplier steadyMs;
    /** How far retention's clock is ahead of the steady one. */
    private long offsetMs;
    /** When a step that retention has yet to follow was first seen, by the steady clock. */
    private @Nullable Long stepSeenMs;

    WallTime() {
        this(System::currentTimeMillis, SteadyClock::millis);
    }

    WallTime(LongSupplier wallMs, LongSupplier steadyMs) {
        this.wallMs = wallMs;
        this.steadyMs = steadyMs;
        offsetMs = wallMs.getAsLong() - steadyMs.getAsLong();
    }

    /** The broker takes one clock for everything, and enforces retention on these threads. */
    @Override
    public long milliseconds() {
        String thread = Thread.currentThread().getName();
        return thread.startsWith("kafka-scheduler") || thread.startsWith("kafka-log-cleaner")
                ? retentionMs()
                : wallMs.getAsLong();
    }

    synchronized long retentionMs() {
        long nowMs = steadyMs.getAsLong();
        long wallOffsetMs = wallMs.getAsLong() - nowMs;
        if (wallOffsetMs - offsetMs < MIN_STEP_MS || (stepSeenMs != null && nowMs - stepSeenMs >= RETENTION_DELAY_MS)) {
            offsetMs = wallOffsetMs;
            stepSeenMs = null;
        } else if (stepSeenMs == null) {
            stepSeenMs = nowMs;
        }
        return nowMs + offsetMs;
    }

    @Override
    public long nanoseconds() {
        return System.nanoTime();
    }

    @Override
    public void sleep(long ms) {
        Time.SYSTEM.sleep(ms);
    }
}
