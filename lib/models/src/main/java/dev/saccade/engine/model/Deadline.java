package dev.saccade.engine.model;

/**
 * When a call of a {@link Network} should give up. A network may poll it, set an alarm on it, or ignore it; one that
 * ignores it makes a frame late when it runs slower than usual.
 */
public interface Deadline {
    /** A deadline that never passes. */
    Deadline NONE = new Deadline() {
        @Override
        public long remainingNanos() {
            return Long.MAX_VALUE;
        }

        @Override
        public Alarm onExpiry(Runnable action) {
            return () -> {};
        }
    };

    /** The time left, which is negative once the deadline has passed. */
    long remainingNanos();

    /** Runs a short action on another thread when the deadline passes, unless the alarm is closed first. */
    Alarm onExpiry(Runnable action);

    /** A scheduled action. Closing it cancels the action, but does not wait for one that has started. */
    @FunctionalInterface
    interface Alarm extends AutoCloseable {
        @Override
        void close();
    }
}
