package dev.saccade.ingest;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One recording's frames that are published and not yet read. Bounding them keeps retention from taking any. */
final class Window {
    private static final Logger LOG = LoggerFactory.getLogger(Window.class);
    private static final Duration PAUSE = Duration.ofMillis(200);
    /** A wait this long is worth a word; the usual one is a few frames. */
    private static final long COMPLAIN_NANOS = Duration.ofSeconds(20).toNanos();

    private final IntFunction<Readers.Slowest> readers;
    private final int mostFrames;
    private final long mostBytes;
    private final Pacer pacer;
    private final Deque<Sent> unread = new ArrayDeque<>();
    private long bytes;

    private record Sent(int partition, long offset, int bytes) {}

    Window(IntFunction<Readers.Slowest> readers, int mostFrames, long mostBytes, Pacer pacer) {
        this.readers = readers;
        this.mostFrames = mostFrames;
        this.mostBytes = mostBytes;
        this.pacer = pacer;
    }

    void add(int partition, long offset, int size) {
        unread.add(new Sent(partition, offset, size));
        bytes += size;
    }

    /** Waits until another frame may be sent, or the thread is interrupted. */
    void awaitRoom() {
        long since = pacer.nanos();
        boolean complained = false;
        while (isFull() && !Thread.currentThread().isInterrupted()) {
            int partition = unread.element().partition();
            Readers.Slowest slowest = readers.apply(partition);
            while (!unread.isEmpty()
                    && unread.element().partition() == partition
                    && unread.element().offset() < slowest.offset()) {
                bytes -= unread.remove().bytes();
            }
            if (isFull()) {
                if (!complained && pacer.nanos() - since > COMPLAIN_NANOS) {
                    complained = true;
                    LOG.warn("{} frames are waiting for {}; is it running?", unread.size(), slowest.group());
                }
                // Asking the broker costs CPU, so the window is refilled several frames at a time.
                pacer.sleep(PAUSE);
            }
        }
    }

    private boolean isFull() {
        return unread.size() >= mostFrames || bytes >= mostBytes;
    }
}
