package dev.saccade.processor;

import java.util.concurrent.atomic.AtomicInteger;

/** The memory for cameras' states, divided equally among the tasks that the processor has just now. */
final class CameraCacheQuota {
    /** About a hundred cameras at 480x360, counted as stored: several times what one thread can segment in time. */
    static final long BYTES_PER_WORKER = 48 << 20;

    private final long totalBytes;
    private final AtomicInteger tasks = new AtomicInteger();

    CameraCacheQuota(long totalBytes) {
        this.totalBytes = totalBytes;
    }

    void taskOpened() {
        tasks.incrementAndGet();
    }

    void taskClosed() {
        tasks.decrementAndGet();
    }

    long bytesPerTask() {
        return totalBytes / Math.max(1, tasks.get());
    }
}
