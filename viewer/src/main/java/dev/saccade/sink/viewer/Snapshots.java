package dev.saccade.sink.viewer;

import dev.saccade.sink.output.Result;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Each camera's newest picture for the page. While no page shows a camera, only its last result is kept, and the image
 * is fetched when a page asks. Images are fetched on the sink's thread, which holds no lock meanwhile; the web
 * server's threads call {@link #await}.
 */
final class Snapshots {
    /** For all cameras together. Beyond it the oldest pictures are dropped, until their cameras' next frames. */
    static final long MAX_BYTES = 64 << 20;
    /** As wide as the page draws each camera of the grid. */
    private static final int GRID_SIDE = 640;
    /** A page counts as showing a picture for this long after it asked for one. */
    private static final long SHOWN_NANOS = Duration.ofSeconds(2).toNanos();
    /** How long a request waits for the sink's thread to fetch a picture that nobody was looking at. */
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(3);

    private final SnapshotMaker maker;
    private final LongSupplier nanoClock;
    /** From the camera whose last result is oldest. */
    private final Map<String, Entry> cameras = new LinkedHashMap<>();

    private volatile long lastRequestNanos;
    private long gridRequestNanos;
    private long bytes;
    private boolean finished;

    /** A frame, and the snapshot that has been made of it for a view of {@code side} pixels; 0 if for none. */
    private record Latest(LiveFrame frame, @Nullable Snapshot snapshot, int side, long bytes) {}

    private static final class Entry {
        @Nullable
        Latest latest;

        long detailRequestNanos;
    }

    Snapshots(SnapshotMaker maker, LongSupplier nanoClock) {
        this.maker = maker;
        this.nanoClock = nanoClock;
        lastRequestNanos = nanoClock.getAsLong() - SHOWN_NANOS;
        gridRequestNanos = lastRequestNanos;
    }

    /** Takes a camera's newest frame that has a mask. */
    void accept(LiveFrame frame) {
        Entry entry = moveToEnd(frame.camera());
        store(entry, prepare(frame, wantedSide(entry)));
    }

    /** Makes the snapshots that a page has begun to ask for since their results came. */
    void catchUp() {
        if (!areShown()) {
            return;
        }
        for (Entry entry : entries()) {
            Latest latest = entry.latest;
            int side = wantedSide(entry);
            if (latest != null && latest.side() < side) {
                store(entry, prepare(latest.frame(), side));
            }
        }
    }

    private synchronized List<Entry> entries() {
        return List.copyOf(cameras.values());
    }

    private synchronized Entry moveToEnd(String camera) {
        Entry entry = cameras.remove(camera);
        if (entry == null) {
            entry = new Entry();
            entry.detailRequestNanos = nanoClock.getAsLong() - SHOWN_NANOS;
        }
        cameras.put(camera, entry);
        return entry;
    }

    /** The grid asks for every camera in turn, so one of its requests stands for all. */
    private synchronized int wantedSide(Entry entry) {
        return isRecent(entry.detailRequestNanos)
                ? SnapshotMaker.DETAIL_SIDE
                : isRecent(gridRequestNanos) ? GRID_SIDE : 0;
    }

    private boolean isRecent(long requestNanos) {
        return nanoClock.getAsLong() - requestNanos < SHOWN_NANOS;
    }

    private Latest prepare(LiveFrame frame, int side) {
        if (side == 0) {
            return new Latest(frame, null, 0, frame.bytes());
        }
        SnapshotMaker.Made made = maker.make(frame, side);
        return new Latest(frame, made.snapshot(), made.side(), frame.bytes() + made.bytes());
    }

    private synchronized void store(Entry entry, Latest latest) {
        drop(entry);
        for (Iterator<Entry> oldest = cameras.values().iterator();
                bytes + latest.bytes() > MAX_BYTES && oldest.hasNext(); ) {
            drop(oldest.next());
        }
        entry.latest = latest;
        bytes += latest.bytes();
        notifyAll();
    }

    private void drop(Entry entry) {
        bytes -= entry.latest == null ? 0 : entry.latest.bytes();
        entry.latest = null;
    }

    /** A camera's newest result that has a mask, if it is still held. */
    synchronized Optional<Result> latestResult(String camera) {
        return Optional.ofNullable(cameras.get(camera))
                .map(entry -> entry.latest)
                .map(latest -> latest.frame().result());
    }

    synchronized void remove(String camera) {
        Entry entry = cameras.remove(camera);
        if (entry != null) {
            drop(entry);
        }
    }

    /** Notes that a page shows a camera: alone if {@code detail}, and otherwise in the grid. */
    synchronized void request(String camera, boolean detail) {
        lastRequestNanos = nanoClock.getAsLong();
        Entry entry = cameras.get(camera);
        if (!detail) {
            gridRequestNanos = lastRequestNanos;
        } else if (entry != null) {
            entry.detailRequestNanos = lastRequestNanos;
        }
    }

    /** Returns a camera's newest snapshot, and waits up to the timeout for another if that is the one the page has. */
    synchronized Optional<Snapshot> await(String camera, long knownSequence, Duration timeout)
            throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            Optional<Latest> latest = Optional.ofNullable(cameras.get(camera)).map(entry -> entry.latest);
            Optional<Snapshot> newer =
                    latest.map(Latest::snapshot).filter(snapshot -> snapshot.sequence() != knownSequence);
            boolean beingFetched = latest.filter(found -> found.side() == 0).isPresent();
            long leftNanos = (beingFetched ? FETCH_TIMEOUT : timeout).toNanos() - (System.nanoTime() - start);
            if (newer.isPresent() || finished || leftNanos <= 0) {
                return newer;
            }
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
    }

    /** Whether a page is showing pictures just now. */
    boolean areShown() {
        return isRecent(lastRequestNanos);
    }

    /** From now on no request waits. The snapshots that there are can still be asked for. */
    synchronized void finish() {
        finished = true;
        notifyAll();
    }
}
