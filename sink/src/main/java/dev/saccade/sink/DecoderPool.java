package dev.saccade.sink;

import dev.saccade.media.video.Picture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a video decoder for each camera, within a limit of memory. A camera whose decoder was closed loses nothing,
 * but its next picture is decoded from the key frame.
 *
 * <p>To make room, the decoder that was opened last is closed. Closing the least recently used one would close every
 * decoder before its next frame when cameras take turns.
 */
final class DecoderPool implements AutoCloseable {
    /** Forty cameras at 1080p, or a hundred at 720p: several times what one thread can decode as they come. */
    static final long MAX_BYTES = 1L << 30;

    private static final Logger LOG = LoggerFactory.getLogger(DecoderPool.class);
    private static final long IDLE_NANOS = Duration.ofSeconds(30).toNanos();
    /** A decoder's tables take about this much, however small its pictures are. */
    private static final long BASE_BYTES = 1 << 20;

    private final long maxBytes;
    private final LongSupplier nanoClock;
    /** In the order of opening. */
    private final Map<Stream, Entry> open = new LinkedHashMap<>();

    private long bytes;
    private boolean warned;

    /** A camera's packets on one partition. */
    record Stream(int partition, String camera) {}

    private static final class Entry {
        final CameraDecoder decoder = new CameraDecoder();
        long bytes;
        long usedNanos;
    }

    DecoderPool(long maxBytes, LongSupplier nanoClock) {
        this.maxBytes = maxBytes;
        this.nanoClock = nanoClock;
    }

    /** Empty if a packet that the picture needs is gone. The caller closes the picture. */
    Optional<Picture> picture(Stream stream, CameraDecoder.Request request, CameraDecoder.Packets packets) {
        Entry entry = open.computeIfAbsent(stream, key -> new Entry());
        Optional<Picture> picture = entry.decoder.picture(request, packets);
        bytes -= entry.bytes;
        entry.bytes = BASE_BYTES + entry.decoder.bytes();
        bytes += entry.bytes;
        entry.usedNanos = nanoClock.getAsLong();
        if (bytes > maxBytes) {
            makeRoomFor(stream);
        }
        return picture;
    }

    private void makeRoomFor(Stream stream) {
        List<Stream> others = new ArrayList<>(open.keySet());
        others.remove(stream);
        if (!warned && !others.isEmpty()) {
            warned = true;
            LOG.warn(
                    "the video decoders of {} cameras take over {} MB, so some must start again at a key frame for each"
                            + " picture, which is slow; --no-overlay needs no decoder",
                    open.size(),
                    maxBytes >> 20);
        }
        for (int i = others.size() - 1; i >= 0 && bytes > maxBytes; i--) {
            release(others.get(i));
        }
    }

    /** Closes a stream's decoder, if it has one. */
    void release(Stream stream) {
        Entry entry = open.remove(stream);
        if (entry != null) {
            bytes -= entry.bytes;
            entry.decoder.close();
        }
    }

    void releaseIdle() {
        long now = nanoClock.getAsLong();
        open.entrySet().stream()
                .filter(entry -> now - entry.getValue().usedNanos > IDLE_NANOS)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::release);
    }

    long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        List.copyOf(open.keySet()).forEach(this::release);
    }
}
