package dev.saccade.processor;

import java.time.Duration;

/**
 * Notices that a stream thread is about to fall behind, from how little of its time it spends waiting for records. Live
 * cameras can then be given less of the network before any of their frames has to be skipped.
 */
final class WorkerLoad {
    /** Long enough to hold a frame from each camera at five a second. */
    private static final long WINDOW_NANOS = Duration.ofMillis(250).toNanos();
    /** With less slack than this, a key frame or a refresh is enough to cause a skip. */
    private static final double MIN_IDLE_FRACTION = 0.15;

    private final ThreadLocal<Window> windows = ThreadLocal.withInitial(Window::new);

    private static final class Window {
        long startNanos;
        long idleNanos;
        boolean started;
        boolean overloaded;
    }

    /** Notes that this thread has waited for records between two times. */
    void waited(long fromNanos, long toNanos) {
        Window window = windows.get();
        if (!window.started) {
            window.startNanos = fromNanos;
            window.started = true;
        }
        window.idleNanos += toNanos - fromNanos;
        long length = toNanos - window.startNanos;
        if (length >= WINDOW_NANOS) {
            window.overloaded = window.idleNanos < MIN_IDLE_FRACTION * length;
            window.startNanos = toNanos;
            window.idleNanos = 0;
        }
    }

    /** True once for each window of time in which this thread had too little slack. */
    boolean takeOverload() {
        Window window = windows.get();
        boolean overloaded = window.overloaded;
        window.overloaded = false;
        return overloaded;
    }
}
