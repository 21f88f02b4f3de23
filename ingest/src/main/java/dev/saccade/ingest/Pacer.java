package dev.saccade.ingest;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A monotonic clock that can be slept on. Tests give a fake one. */
interface Pacer {
    Pacer SYSTEM = new Pacer() {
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

    long nanos();

    /** Returns early if the thread is interrupted, and leaves its interrupt flag set. */
    void sleep(Duration time);
}
