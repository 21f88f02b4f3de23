package dev.saccade.sink.output;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Limits the memory of the open video encoders. A camera whose encoder is closed loses no frame: its video continues
 * in the same file with a key frame, which only takes more disk space.
 *
 * <p>To make room, the encoder that was opened last is closed. Closing the least recently used one would close every
 * encoder before its next frame when cameras take turns. This way most cameras keep theirs, and the rest share one.
 */
final class EncoderPool {
    /** An encoder that has had no frame for this long is closed, so that a busier camera can have its place. */
    private static final long IDLE_NANOS = Duration.ofSeconds(30).toNanos();

    private final long maxBytes;
    private final LongSupplier nanoClock;
    /** In the order of opening. There are at most a few hundred. */
    private final Map<CameraFolder, Reservation> reservations = new LinkedHashMap<>();

    private long reservedBytes;

    private record Reservation(long bytes, long usedNanos) {}

    EncoderPool(long maxBytes, LongSupplier nanoClock) {
        this.maxBytes = maxBytes;
        this.nanoClock = nanoClock;
    }

    /** Notes that a folder is about to encode a frame, and closes other folders' encoders until its own fits. */
    void reserve(CameraFolder folder, long bytes) throws IOException {
        Reservation earlier = reservations.put(folder, new Reservation(bytes, nanoClock.getAsLong()));
        reservedBytes += bytes - (earlier == null ? 0 : earlier.bytes());
        if (reservedBytes > maxBytes) {
            List<CameraFolder> others = new ArrayList<>(reservations.keySet());
            others.remove(folder);
            for (int i = others.size() - 1; i >= 0 && reservedBytes > maxBytes; i--) {
                release(others.get(i));
            }
        }
    }

    /** Flushes a folder, and closes its encoder if it has one. */
    void release(CameraFolder folder) throws IOException {
        Reservation reservation = reservations.remove(folder);
        reservedBytes -= reservation == null ? 0 : reservation.bytes();
        folder.closeEncoder();
    }

    void releaseIdle() throws IOException {
        long now = nanoClock.getAsLong();
        List<CameraFolder> idle = reservations.entrySet().stream()
                .filter(entry -> now - entry.getValue().usedNanos() > IDLE_NANOS)
                .map(Map.Entry::getKey)
                .toList();
        for (CameraFolder folder : idle) {
            release(folder);
        }
    }

    long reservedBytes() {
        return reservedBytes;
    }
}
