package dev.saccade.sink.viewer;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the page can ask for: each camera's newest picture and recent timings. It is all that the sink's thread touches. */
final class Board {
    /** Ten seconds of video, for the charts. */
    private static final int KEPT_TIMINGS = 300;
    /** More than a page can show; the camera heard from longest ago gives way. */
    private static final int MOST_CAMERAS = 128;
    /** While nobody watches, a picture is fetched only this often. It is also how long a look counts as watching. */
    private static final long IDLE_NANOS = Duration.ofSeconds(2).toNanos();

    private final Map<String, Entry> cameras = new LinkedHashMap<>();
    private volatile long lookedNanos = System.nanoTime() - IDLE_NANOS;
    private volatile long tracedNanos = lookedNanos;
    private long pictures;
    private boolean finished;

    /** A frame with its own mask. {@code sequence} rises with every picture of any camera. */
    record Still(
            long sequence,
            long frame,
            int partition,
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

    private static final class Entry {
        private final Deque<Timings> timings = new ArrayDeque<>();
        private final Map<Timings.Status, Long> counts = new EnumMap<>(Timings.Status.class);
        private final Deque<Long> segmentedMs = new ArrayDeque<>();
        private @Nullable Timings last;
        private @Nullable Still still;
        private @Nullable String reason;
        private long heardNanos;
        private long stillNanos;
        private boolean ended;

        Status status(String id) {
            double rate = segmentedMs.size() < 2
                    ? 0
                    : 1000.0 * (segmentedMs.size() - 1) / Math.max(1, segmentedMs.getLast() - segmentedMs.getFirst());
            return new Status(
                    id,
                    (System.nanoTime() - heardNanos) / 1_000_000,
                    ended,
                    counts.getOrDefault(Timings.Status.SEGMENTED, 0L),
                    counts.getOrDefault(Timings.Status.SKIPPED, 0L),
                    counts.getOrDefault(Timings.Status.REJECTED, 0L),
                    rate,
                    reason,
                    last);
        }
    }

    void accept(Result result) {
        Entry entry = note(result);
        boolean wanted =
                isWatched() || entry.ended || entry.still == null || System.nanoTime() - entry.stillNanos > IDLE_NANOS;
        byte[] image = wanted && result.mask() != null ? result.image().get().orElse(null) : null;
        if (image != null && result.mask() != null) {
            Trace trace = result.trace()
                    .get()
                    .map(json -> Json.read(json, Trace.class))
                    .orElse(null);
            synchronized (this) {
                entry.still = new Still(
                        ++pictures,
                        result.timings().frame(),
                        result.timings().sourcePartition(),
                        image,
                        result.mask(),
                        trace,
                        result.classes());
                entry.stillNanos = System.nanoTime();
                notifyAll();
            }
        }
    }

    private synchronized Entry note(Result result) {
        Timings timings = result.timings();
        Entry entry = Objects.requireNonNullElseGet(cameras.remove(timings.camera()), Entry::new);
        cameras.put(timings.camera(), entry);
        if (cameras.size() > MOST_CAMERAS) {
            cameras.remove(cameras.keySet().iterator().next());
        }
        entry.heardNanos = System.nanoTime();
        entry.ended = result.headers().end();
        entry.counts.merge(timings.status(), 1L, Long::sum);
        entry.reason = result.reason() != null ? result.reason() : entry.reason;
        keep(entry.timings, timings, KEPT_TIMINGS);
        if (timings.status() == Timings.Status.SEGMENTED) {
            entry.last = timings;
            keep(entry.segmentedMs, result.publishedMs(), 30);
        }
        return entry;
    }

    private static <T> void keep(Deque<T> recent, T value, int most) {
        recent.add(value);
        if (recent.size() > most) {
            recent.remove();
        }
    }

    synchronized Overview overview(String camera) {
        lookedNanos = System.nanoTime();
        Entry chosen = cameras.get(camera);
        if (chosen != null) {
            tracedNanos = lookedNanos;
        }
        return new Overview(
                finished,
                cameras.entrySet().stream()
                        .map(entry -> entry.getValue().status(entry.getKey()))
                        .sorted(Comparator.comparing(Status::id))
                        .toList(),
                chosen == null ? List.of() : List.copyOf(chosen.timings));
    }

    /** A camera's newest picture, if it is after a given one or such a one comes in time. Those between are dropped. */
    synchronized Optional<Still> after(String camera, long sequence, Duration patience) throws InterruptedException {
        for (long end = System.nanoTime() + patience.toNanos();
                ;
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime())) {
            Optional<Still> newer = Optional.ofNullable(cameras.get(camera))
                    .map(entry -> entry.still)
                    .filter(still -> still.sequence() != sequence);
            if (newer.isPresent() || finished || System.nanoTime() >= end) {
                return newer;
            }
        }
    }

    boolean isWatched() {
        return System.nanoTime() - lookedNanos < IDLE_NANOS;
    }

    /** Whether someone has one camera's view open, where the layers are. */
    boolean wantsTrace() {
        return System.nanoTime() - tracedNanos < IDLE_NANOS;
    }

    synchronized void finish() {
        finished = true;
        notifyAll();
    }
}
