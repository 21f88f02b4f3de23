package dev.saccade.sink.viewer;

import dev.saccade.protocol.Timings;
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
    /** Ten seconds of video, for the charts. */
    private static final int MAX_TIMINGS = 300;
    /** A camera's frame rate is taken over this many frames. */
    private static final int RATE_FRAMES = 30;
    /** The page counts as open for this long after a request. */
    private static final long IDLE_NANOS = Duration.ofSeconds(2).toNanos();
    /** When the list is full, a new camera replaces only one that has ended or has been silent for this long. */
    private static final long REPLACEABLE_NANOS = Duration.ofMinutes(1).toNanos();

    private final LongSupplier nanoClock;
    private final Snapshots snapshots;
    /** From the camera whose last result is oldest. */
    private final Map<String, Camera> cameras = new LinkedHashMap<>();

    private volatile long lastRequestNanos;
    private volatile long lastDetailRequestNanos;
    private boolean warnedOfLimit;
    private boolean finished;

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
        private @Nullable String reason;
        private long lastResultNanos;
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
        snapshots = new Snapshots(nanoClock);
        lastRequestNanos = nanoClock.getAsLong() - IDLE_NANOS;
        lastDetailRequestNanos = lastRequestNanos;
    }

    void accept(Result result) {
        if (result.timings().status() == Timings.Status.OMITTED) {
            markEnded(result.timings().camera());
        } else if (update(result) && result.mask() != null) {
            snapshots.accept(result);
        }
    }

    Snapshots snapshots() {
        return snapshots;
    }

    private synchronized void markEnded(String id) {
        Camera camera = cameras.get(id);
        if (camera != null) {
            camera.ended = true;
        }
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
        for (Iterator<Map.Entry<String, Camera>> oldest = cameras.entrySet().iterator(); oldest.hasNext(); ) {
            Map.Entry<String, Camera> entry = oldest.next();
            Camera camera = entry.getValue();
            if (camera.ended || nanoClock.getAsLong() - camera.lastResultNanos > REPLACEABLE_NANOS) {
                snapshots.remove(entry.getKey());
                oldest.remove();
                return true;
            }
        }
        return false;
    }

    /** Counts a result, and returns false if the list has no room for its camera. */
    private synchronized boolean update(Result result) {
        Timings timings = result.timings();
        Camera entry = cameras.remove(timings.camera());
        if (entry == null) {
            if (!makeRoomForCamera()) {
                return false;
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
        return true;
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

    boolean isWatched() {
        return nanoClock.getAsLong() - lastRequestNanos < IDLE_NANOS;
    }

    /** Whether someone has one camera's view open, where the layers are. */
    boolean wantsTrace() {
        return nanoClock.getAsLong() - lastDetailRequestNanos < IDLE_NANOS;
    }

    synchronized void finish() {
        finished = true;
        snapshots.close();
    }
}
