package dev.saccade.label;

import java.io.IOException;
import java.util.concurrent.Semaphore;

/** Makes threads wait until the memory that they need is free. One that needs more than the limit runs alone. */
final class MemoryLimit {
    private static final int BYTES_PER_PERMIT = 1 << 20;

    private final int permits;
    private final Semaphore free;

    /** Work that holds memory while it runs. */
    interface Work<T> {
        T run() throws IOException, InterruptedException;
    }

    MemoryLimit(long bytes) {
        permits = Math.toIntExact(Math.max(1, bytes / BYTES_PER_PERMIT));
        // Fairness keeps a stream of small images from holding up a large one for ever.
        free = new Semaphore(permits, /* fair= */ true);
    }

    <T> T holding(long bytes, Work<T> work) throws IOException, InterruptedException {
        int needed = (int) Math.min(permits, 1 + bytes / BYTES_PER_PERMIT);
        free.acquire(needed);
        try {
            return work.run();
        } finally {
            free.release(needed);
        }
    }
}
