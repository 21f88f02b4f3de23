package dev.saccade.ingest.source;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** A monotonic clock that can be slept on. Tests give a fake one. */
public interface TimeSource {
    /** The real clock. */
    TimeSource SYSTEM = new TimeSource() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public void sleep(Duration time) {
            try {
                TimeUnit.NANOSECONDS.sleep(time.toNanos());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    };

    /** Nanoseconds since some fixed moment. */
    long nanos();

    /** Returns early if the thread is interrupted, and leaves its interrupt flag set. */
    void sleep(Duration time);

    /** The capture time of a live frame: now, in nanoseconds since 1970. */
    static long wallClockNs() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }
}
