package dev.saccade.processor;

import dev.saccade.media.video.StreamDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One task's open video decoders, within the memory that all tasks share. A camera whose decoder is closed loses
 * nothing: it is rebuilt from the frames topic.
 *
 * <p>When memory is full, the decoder that has just been used is closed. Closing the least recently used one would
 * close every decoder before its next packet when cameras take turns.
 */
final class VideoDecoders implements AutoCloseable {
    private final Quota quota;
    private final Map<String, Open> byCamera = new HashMap<>();

    private record Open(StreamDecoder decoder, long bytes) {}

    /** The native memory of all of a processor's decoders. */
    record Quota(long maxBytes, AtomicLong usedBytes) {
        /** About forty cameras at 1080p: several times what one thread can decode in time. */
        static final long BYTES_PER_WORKER = 1L << 30;

        Quota(long maxBytes) {
            this(maxBytes, new AtomicLong());
        }
    }

    VideoDecoders(Quota quota) {
        this.quota = quota;
    }

    /** Hands a camera's decoder to the caller, if it has one. */
    @Nullable
    StreamDecoder take(String camera) {
        Open open = byCamera.remove(camera);
        if (open == null) {
            return null;
        }
        quota.usedBytes().addAndGet(-open.bytes());
        return open.decoder();
    }

    /** Takes a decoder over. */
    void keep(String camera, StreamDecoder decoder) {
        close(camera);
        long bytes = decoder.bytes();
        byCamera.put(camera, new Open(decoder, bytes));
        long others = quota.usedBytes().getAndAdd(bytes);
        if (others > 0 && others + bytes > quota.maxBytes()) {
            close(camera);
        }
    }

    boolean isOpen(String camera) {
        return byCamera.containsKey(camera);
    }

    void close(String camera) {
        StreamDecoder decoder = take(camera);
        if (decoder != null) {
            decoder.close();
        }
    }

    @Override
    public void close() {
        Map.copyOf(byCamera).keySet().forEach(this::close);
    }
}
