package dev.saccade.sink.viewer;

import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.CameraStatus.State;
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
 * What the page can ask for: each camera's newest picture, recent timings and connection. The sink's threads write
 * it, and the web server's threads read it.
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

    /** Ingest's word on a camera no longer counts after it has missed three heartbeats. */
    private static final long STATUS_NANOS = 3 * CameraStatus.HEARTBEAT.toNanos();
    /** A camera has no signal once it has had no mask for this long, and for three of its own periods. */
    private static final long NO_SIGNAL_MS = 10_000;

    private final LongSupplier nanoClock;
    private final Snapshots snapshots;
    /** From the camera whose last result is oldest. */
    private final Map<String, Camera> cameras = new LinkedHashMap<>();

    private volatile long lastRequestNanos;
    private volatile long lastDetailRequestNanos;
    /** By camera and zone name, the corners of the zones of the cameras in the cameras file. */
    private Map<String, Map<String, double[]>> site = Map.of();

    private boolean warnedOfLimit;
    private boolean finished;

    /** A camera's line on the page. {@code connection} is null unless an ingest has reported on it lately. */
    record Status(
            String id,
            long silentMs,
            boolean ended,
            long segmented,
            long skipped,
            long rejected,
            double rate,
            @Nullable String reason,
            @Nullable Timings last,
            @Nullable CameraStatus connection) {}

    /** The whole page's state. {@code timings} are those of the camera asked about. */
    record Overview(boolean finished, List<Status> cameras, List<Timings> timings) {}

    private static final class Camera {
        private final Deque<Timings> timings = new ArrayDeque<>();
        private final Map<Timings.Status, Long> counts = new EnumMap<>(Timings.Status.class);
        private final Deque<Long> segmentedMs = new ArrayDeque<>();
        private @Nullable Timings last;
        private @Nullable String reason;
        private long lastResultNanos;
        private long lastMaskNanos;
        private @Nullable Integer partition;
        private boolean ended;
        private @Nullable String run;
        private @Nullable CameraStatus connection;
        private long connectionNanos;

        Camera(long nowNanos) {
            lastResultNanos = nowNanos;
        }

        boolean isIn(State state) {
            return connection != null && connection.state() == state;
        }

        /** Ingest says nothing more about a camera that it has stopped reading. */
        boolean isStopped() {
            return isIn(State.ENDED) || isIn(State.REMOVED);
        }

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
                    last,
                    isStopped() || nowNanos - connectionNanos < STATUS_NANOS ? connection : null);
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

    /** Takes ingest's word on a camera, which then has a place on the page even if it has had no frame. */
    synchronized void accept(CameraStatus status) {
        Camera camera = findOrAdd(status.camera());
        if (camera != null) {
            camera.connection = status;
            camera.connectionNanos = nanoClock.getAsLong();
        }
    }

    /** Takes the cameras of the cameras file, with their zones. Each has a place on the page from now on. */
    synchronized void setSite(Map<String, Map<String, double[]>> zonesByCamera) {
        site.keySet().stream()
                .filter(id -> !zonesByCamera.containsKey(id))
                .forEach(id -> accept(new CameraStatus(id, State.REMOVED, null, null, 0)));
        for (String id : zonesByCamera.keySet()) {
            Camera camera = findOrAdd(id);
            if (camera != null && camera.isIn(State.REMOVED)) {
                camera.connection = null;
            }
        }
        site = zonesByCamera;
    }

    synchronized Map<String, double[]> zonesOf(String camera) {
        return site.getOrDefault(camera, Map.of());
    }

    /** Whether there is such a camera to stream. One of the cameras file gets a place even in a list that is full. */
    synchronized boolean admit(String id) {
        if (site.containsKey(id)) {
            cameras.computeIfAbsent(id, absent -> new Camera(nanoClock.getAsLong()));
        }
        Camera camera = cameras.get(id);
        return camera != null && !camera.isIn(State.REMOVED);
    }

    /** Whether a camera's last picture may still be shown as its present one. */
    synchronized boolean hasSignal(String id) {
        Camera camera = cameras.get(id);
        if (camera == null || camera.last == null || camera.ended) {
            return false;
        }
        long nowNanos = nanoClock.getAsLong();
        Status status = camera.status(id, nowNanos);
        return (status.connection() == null || camera.isIn(State.LIVE))
                && (nowNanos - camera.lastMaskNanos) / 1e6
                        < Math.max(NO_SIGNAL_MS, status.rate() > 0 ? 3000 / status.rate() : 0);
    }

    /** Null if the list has no room for it. */
    private @Nullable Camera findOrAdd(String id) {
        if (!cameras.containsKey(id) && makeRoomForCamera()) {
            cameras.put(id, new Camera(nanoClock.getAsLong()));
        }
        return cameras.get(id);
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
            long silentNanos = nanoClock.getAsLong() - camera.lastResultNanos;
            boolean reported =
                    camera.connection != null && nanoClock.getAsLong() - camera.connectionNanos < STATUS_NANOS;
            if (camera.ended || camera.isStopped() || (silentNanos > REPLACEABLE_NANOS && !reported)) {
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
        Camera entry = findOrAdd(timings.camera());
        if (entry == null) {
            return false;
        }
        cameras.remove(timings.camera());
        cameras.put(timings.camera(), entry);
        if (entry.isStopped()
                && entry.run != null
                && !entry.run.equals(result.headers().runKey())) {
            // Another producer has taken the camera's id.
            entry.connection = null;
        }
        entry.run = result.headers().runKey();
        entry.lastResultNanos = nanoClock.getAsLong();
        entry.ended = result.headers().end();
        entry.counts.merge(timings.status(), 1L, Long::sum);
        entry.reason = result.reason() != null ? result.reason() : entry.reason;
        addBounded(entry.timings, timings, MAX_TIMINGS);
        if (timings.status() == Timings.Status.SEGMENTED) {
            entry.last = timings;
            entry.partition = result.partition();
            entry.lastMaskNanos = entry.lastResultNanos;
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
                        .filter(entry -> !entry.getValue().isIn(State.REMOVED))
                        .map(entry -> entry.getValue().status(entry.getKey(), lastRequestNanos))
                        .sorted(Comparator.comparing(Status::id))
                        .toList(),
                chosen == null ? List.of() : List.copyOf(chosen.timings));
    }

    /** The partition of a camera's frames, which its hints must be sent to. */
    synchronized Optional<Integer> partitionOf(String camera) {
        return Optional.ofNullable(cameras.get(camera)).map(entry -> entry.partition);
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
