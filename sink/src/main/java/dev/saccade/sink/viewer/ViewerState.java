package dev.saccade.sink.viewer;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.output.MaskedFrame;
import dev.saccade.sink.output.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the page can ask for: each camera's newest picture and recent timings. The sink's thread writes it, and the web
 * server's threads read it.
 */
final class ViewerState {
    private static final Logger LOG = LoggerFactory.getLogger(ViewerState.class);
    /** More than a page can show. */
    static final int MAX_CAMERAS = 128;
    /** For all cameras together. Beyond it the oldest snapshots are dropped, until their cameras' next frames. */
    static final long MAX_SNAPSHOT_BYTES = 64 << 20;
    /** A frame and mask that are larger than this together are scaled down for the page. */
    private static final int MAX_UNSCALED_BYTES = 4 << 20;
    /** The longer side that they are scaled to, which is as wide as the page draws a mask. */
    private static final int SCALED_SIDE = 1280;
    /** Ten seconds of video, for the charts. */
    private static final int MAX_TIMINGS = 300;
    /** A camera's frame rate is taken over this many frames. */
    private static final int RATE_FRAMES = 30;
    /** The page counts as open for this long after a request. While it is not, a snapshot is taken only this often. */
    private static final long IDLE_NANOS = Duration.ofSeconds(2).toNanos();
    /** When the list is full, a new camera replaces only one that has ended or has been silent for this long. */
    private static final long REPLACEABLE_NANOS = Duration.ofMinutes(1).toNanos();

    private final LongSupplier nanoClock;
    /** From the camera whose last result is oldest. */
    private final Map<String, Camera> cameras = new LinkedHashMap<>();

    private volatile long lastRequestNanos;
    private volatile long lastDetailRequestNanos;
    private long sequence;
    private long snapshotBytes;
    private boolean warnedOfLimit;
    private boolean finished;

    /** A frame with its own mask. {@code sequence} rises with every snapshot of any camera. */
    record Snapshot(
            long sequence,
            long frame,
            byte[] image,
            byte[] mask,
            @Nullable Trace trace,
            @Nullable ClassList classes) {}

    /** A camera's line on the page. */
    record Status(
            String id,
            long silentMs,
            boolean ended,
            long segmented,
            long skipped,
            long rejected,
            double rate,
            @Nullable String reason,
            @Nullable Timings last) {}

    /** The whole page's state. {@code timings} are those of the camera asked about. */
    record Overview(boolean finished, List<Status> cameras, List<Timings> timings) {}

    private static final class Camera {
        private final Deque<Timings> timings = new ArrayDeque<>();
        private final Map<Timings.Status, Long> counts = new EnumMap<>(Timings.Status.class);
        private final Deque<Long> segmentedMs = new ArrayDeque<>();
        private @Nullable Timings last;
        private @Nullable Snapshot snapshot;
        private @Nullable String reason;
        private long lastResultNanos;
        private long snapshotNanos;
        private long snapshotBytes;
        private boolean ended;

        Status status(String id, long nowNanos) {
            double rate = segmentedMs.size() < 2
                    ? 0
                    : 1000.0 * (segmentedMs.size() - 1) / Math.max(1, segmentedMs.getLast() - segmentedMs.getFirst());
            return new Status(
                    id,
                    (nowNanos - lastResultNanos) / 1_000_000,
                    ended,
                    counts.getOrDefault(Timings.Status.SEGMENTED, 0L),
                    counts.getOrDefault(Timings.Status.SKIPPED, 0L),
                    counts.getOrDefault(Timings.Status.REJECTED, 0L),
                    rate,
                    reason,
                    last);
        }
    }

    ViewerState(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        lastRequestNanos = nanoClock.getAsLong() - IDLE_NANOS;
        lastDetailRequestNanos = lastRequestNanos;
    }

    void accept(Result result) {
        Camera camera = update(result);
        if (camera != null
                && (isWatched()
                        || camera.ended
                        || camera.segmentedMs.size() == 1
                        || nanoClock.getAsLong() - camera.snapshotNanos > IDLE_NANOS)) {
            takeSnapshot(camera, result);
        }
    }

    /** Fetches from Kafka, so it must not hold the lock that requests wait for. */
    private void takeSnapshot(Camera camera, Result result) {
        byte[] mask = result.mask();
        byte[] image = mask == null ? null : result.image().get().orElse(null);
        if (mask == null || image == null) {
            return;
        }
        if (image.length + mask.length > MAX_UNSCALED_BYTES) {
            try (MaskedFrame scaled = MaskedFrame.decode(result, SCALED_SIDE)) {
                if (scaled == null) {
                    return;
                }
                image = scaled.imageJpeg();
                mask = scaled.maskPng();
            }
        }
        byte[] traceJson = result.trace().get().orElse(null);
        Trace trace = traceJson == null ? null : Json.read(traceJson, Trace.class);
        long bytes = (long) image.length + mask.length + (traceJson == null ? 0 : traceJson.length);
        store(camera, new Snapshot(++sequence, result.timings().frame(), image, mask, trace, result.classes()), bytes);
    }

    private synchronized void store(Camera camera, Snapshot snapshot, long bytes) {
        dropSnapshot(camera);
        for (Iterator<Camera> oldest = cameras.values().iterator();
                snapshotBytes + bytes > MAX_SNAPSHOT_BYTES && oldest.hasNext(); ) {
            dropSnapshot(oldest.next());
        }
        camera.snapshot = snapshot;
        camera.snapshotNanos = nanoClock.getAsLong();
        camera.snapshotBytes = bytes;
        snapshotBytes += bytes;
        notifyAll();
    }

    private void dropSnapshot(Camera camera) {
        snapshotBytes -= camera.snapshotBytes;
        camera.snapshotBytes = 0;
        camera.snapshot = null;
    }

    /** Cameras that are still sending keep their places, or the list would change with every frame of a large fleet. */
    private boolean makeRoomForCamera() {
        if (cameras.size() < MAX_CAMERAS) {
            return true;
        }
        if (!warnedOfLimit) {
            LOG.warn("the viewer shows only {} cameras at a time; the other outputs have them all", MAX_CAMERAS);
            warnedOfLimit = true;
        }
        for (Iterator<Camera> oldest = cameras.values().iterator(); oldest.hasNext(); ) {
            Camera camera = oldest.next();
            if (camera.ended || nanoClock.getAsLong() - camera.lastResultNanos > REPLACEABLE_NANOS) {
                dropSnapshot(camera);
                oldest.remove();
                return true;
            }
        }
        return false;
    }

    /** Counts a result, and returns its camera; or null if the list has no room for that. */
    private synchronized @Nullable Camera update(Result result) {
        Timings timings = result.timings();
        Camera entry = cameras.remove(timings.camera());
        if (entry == null) {
            if (!makeRoomForCamera()) {
                return null;
            }
            entry = new Camera();
        }
        cameras.put(timings.camera(), entry);
        entry.lastResultNanos = nanoClock.getAsLong();
        entry.ended = result.headers().end();
        entry.counts.merge(timings.status(), 1L, Long::sum);
        entry.reason = result.reason() != null ? result.reason() : entry.reason;
        addBounded(entry.timings, timings, MAX_TIMINGS);
        if (timings.status() == Timings.Status.SEGMENTED) {
            entry.last = timings;
            addBounded(entry.segmentedMs, result.publishedMs(), RATE_FRAMES);
        }
        return entry;
    }

    private static <T> void addBounded(Deque<T> recent, T value, int maxSize) {
        recent.add(value);
        if (recent.size() > maxSize) {
            recent.remove();
        }
    }

    synchronized Overview overview(String camera) {
        lastRequestNanos = nanoClock.getAsLong();
        Camera chosen = cameras.get(camera);
        if (chosen != null) {
            lastDetailRequestNanos = lastRequestNanos;
        }
        return new Overview(
                finished,
                cameras.entrySet().stream()
                        .map(entry -> entry.getValue().status(entry.getKey(), lastRequestNanos))
                        .sorted(Comparator.comparing(Status::id))
                        .toList(),
                chosen == null ? List.of() : List.copyOf(chosen.timings));
    }

    /** The partition of a camera's frames, which its hints must be sent to. */
    synchronized Optional<Integer> partitionOf(String camera) {
        return Optional.ofNullable(cameras.get(camera)).map(entry -> entry.last).map(Timings::sourcePartition);
    }

    /** Returns a camera's newest snapshot, and waits up to the timeout for another if that is the one the page has. */
    synchronized Optional<Snapshot> awaitSnapshot(String camera, long knownSequence, Duration timeout)
            throws InterruptedException {
        for (long end = System.nanoTime() + timeout.toNanos();
                ;
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime())) {
            Optional<Snapshot> newer = Optional.ofNullable(cameras.get(camera))
                    .map(entry -> entry.snapshot)
                    .filter(snapshot -> snapshot.sequence() != knownSequence);
            if (newer.isPresent() || finished || System.nanoTime() >= end) {
                return newer;
            }
        }
    }

    boolean isWatched() {
        return nanoClock.getAsLong() - lastRequestNanos < IDLE_NANOS;
    }

    /** Whether someone has one camera's view open, where the layers are. */
    boolean wantsTrace() {
        return nanoClock.getAsLong() - lastDetailRequestNanos < IDLE_NANOS;
    }

    synchronized void finish() {
        finished = true;
        notifyAll();
    }
}
