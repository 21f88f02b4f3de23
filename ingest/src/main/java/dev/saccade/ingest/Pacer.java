package dev.saccade.ingest;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A clock that can be waited on. */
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

    /** Returns early, with the thread still marked, if it is interrupted. */
    void sleep(Duration time);
}
