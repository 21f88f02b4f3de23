package dev.saccade.sink.viewer;

import dev.saccade.protocol.ClusterException;
import dev.saccade.sink.output.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Each live camera's last half minute of masks. Their images stay on the frames topic, and the sink's thread fetches one
 * when a page asks for it.
 */
final class Timelines {
    static final Duration LENGTH = Duration.ofSeconds(30);

    /** For all cameras together. Beyond it, the camera that has most loses its oldest. */
    static final long MAX_BYTES = 64 << 20;

    /** What a result takes besides its records. */
    private static final int OVERHEAD_BYTES = 2048;

    /** A video's picture is decoded from its key frame, which may be seconds before it. */
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(6);

    private final SnapshotMaker maker;
    private final Map<String, Timeline> cameras = new HashMap<>();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private long bytes;

    private record Entry(long position, Result result, byte @Nullable [] stats, long bytes) {}

    private record Request(Entry entry, CompletableFuture<Optional<Snapshot>> answer) {}

    private static final class Timeline {
        final Deque<Entry> entries = new ArrayDeque<>();
        long bytes;
    }

    Timelines(SnapshotMaker maker) {
        this.maker = maker;
    }

    /** Takes a camera's next result that has a mask, on the sink's thread. */
    void accept(Result result, long position) {
        byte[] stats = result.stats().get().orElse(null);
        long size = Stream.of(result.mask(), result.json(), stats)
                .mapToLong(part -> part == null ? 0 : part.length)
                .sum();
        add(new Entry(position, result.forKeeping(), stats, size + OVERHEAD_BYTES));
    }

    private synchronized void add(Entry entry) {
        Timeline timeline = cameras.computeIfAbsent(entry.result().timings().camera(), id -> new Timeline());
        timeline.entries.add(entry);
        timeline.bytes += entry.bytes();
        bytes += entry.bytes();
        while (entry.result().publishedMs()
                        - timeline.entries.element().result().publishedMs()
                > LENGTH.toMillis()) {
            dropOldest(timeline);
        }
        while (bytes > MAX_BYTES) {
            dropOldest(Collections.max(cameras.values(), Comparator.comparingLong(one -> one.bytes)));
        }
    }

    private void dropOldest(Timeline timeline) {
        long size = timeline.entries.remove().bytes();
        timeline.bytes -= size;
        bytes -= size;
    }

    synchronized void remove(String camera) {
        Timeline timeline = cameras.remove(camera);
        bytes -= timeline == null ? 0 : timeline.bytes;
    }

    private synchronized List<Entry> entriesOf(String camera) {
        Timeline timeline = cameras.get(camera);
        return timeline == null ? List.of() : List.copyOf(timeline.entries);
    }

    /** The camera's positions, with the classes' shares of a zone, or of the frame for the empty name. */
    PageData.Timeline describe(String camera, String zone) {
        List<Entry> entries = entriesOf(camera);
        return ShareSeries.timeline(
                entries.isEmpty() ? 0 : entries.get(0).position(),
                entries.size(),
                index -> Optional.ofNullable(entries.get(index).stats()),
                zone);
    }

    /** Waits for the sink's thread to make a snapshot. A position that has just been dropped gives the oldest. */
    Optional<Snapshot> await(String camera, long position) throws InterruptedException {
        Optional<Entry> entry = entriesOf(camera).stream()
                .filter(one -> one.position() >= position)
                .findFirst();
        if (entry.isEmpty()) {
            return Optional.empty();
        }
        Request request = new Request(entry.get(), new CompletableFuture<>());
        requests.add(request);
        try {
            return request.answer().get(FETCH_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            requests.remove(request);
            throw new ClusterException("The sink is too busy to fetch that frame.");
        }
    }

    /** Answers one request, on the sink's thread. More would keep the sink from its results. */
    void serveNext() {
        Request request = requests.poll();
        if (request != null) {
            Entry entry = request.entry();
            request.answer()
                    .complete(maker.make(entry.result(), entry.position(), SnapshotMaker.DETAIL_SIDE)
                            .map(SnapshotMaker.Made::snapshot));
        }
    }
}
