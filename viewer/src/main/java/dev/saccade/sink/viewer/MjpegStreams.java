package dev.saccade.sink.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.sink.output.FrameSize;
import dev.saccade.sink.output.Result;
import dev.saccade.sink.output.StillImages;
import dev.saccade.sink.output.StreamPictures;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Each camera's overlay as a stream of JPEG files. A camera's pictures are made only while it has watchers, and once
 * for all of them, on the sink's thread. Each watcher has a thread of the web server, so a slow one only misses some.
 */
final class MjpegStreams implements AutoCloseable {
    static final int MAX_WATCHERS = 64;
    static final String CONTENT_TYPE = "multipart/x-mixed-replace; boundary=frame";

    /** The last picture is sent again after this time, so that players keep waiting and one that has left is noticed. */
    private static final Duration REPEAT = Duration.ofSeconds(1);
    /** A watcher that has taken no picture for this long is disconnected. */
    private static final long STUCK_NANOS = Duration.ofSeconds(30).toNanos();
    /** For a camera that has had no frame. */
    private static final FrameSize USUAL_SIZE = new FrameSize(1920, 1080);

    private final ViewerState state;
    private final int maxSide;
    private final LongSupplier nanoClock;
    /** By camera, for those that have watchers. Guarded by this, as are the fields of feeds and watchers. */
    private final Map<String, Feed> feeds = new HashMap<>();

    private final Set<Watcher> watchers = new HashSet<>();
    private @Nullable StreamPictures pictures;
    private boolean closed;

    private static final class Feed {
        final String camera;
        byte @Nullable [] jpeg;
        boolean showsNoSignal;
        long sequence;
        int watchers;

        Feed(String camera) {
            this.camera = camera;
        }
    }

    /** One connection's place among the watchers, for the thread that opened it. */
    final class Watcher implements AutoCloseable {
        private final Feed feed;
        private final Thread thread = Thread.currentThread();
        private long sequence;
        private long activeNanos = nanoClock.getAsLong();

        private Watcher(Feed feed) {
            this.feed = feed;
        }

        /** Sends pictures until the viewer closes. It throws when the watcher has left. */
        void sendTo(OutputStream out) throws IOException, InterruptedException {
            out.write("--frame\r\n".getBytes(UTF_8));
            for (byte[] jpeg = awaitPicture(this); jpeg != null; jpeg = awaitPicture(this)) {
                out.write(("Content-Type: image/jpeg\r\nContent-Length: " + jpeg.length + "\r\n\r\n").getBytes(UTF_8));
                out.write(jpeg);
                // Browsers show a picture only when they see the boundary after it.
                out.write("\r\n--frame\r\n".getBytes(UTF_8));
                out.flush();
            }
        }

        @Override
        public void close() {
            remove(this);
        }
    }

    /** A frame with a longer side than {@code maxSide} is scaled down. */
    MjpegStreams(ViewerState state, int maxSide, LongSupplier nanoClock) {
        this.state = state;
        this.maxSide = maxSide;
        this.nanoClock = nanoClock;
    }

    /** Whether there is such a camera to stream. */
    boolean has(String camera) {
        return state.admit(camera);
    }

    /** Adds a watcher; or returns nothing, if there are too many. */
    synchronized Optional<Watcher> watch(String camera) {
        if (watchers.size() >= MAX_WATCHERS) {
            return Optional.empty();
        }
        Watcher watcher = new Watcher(feeds.computeIfAbsent(camera, Feed::new));
        watcher.feed.watchers++;
        watchers.add(watcher);
        return Optional.of(watcher);
    }

    private synchronized void remove(Watcher watcher) {
        if (watchers.remove(watcher) && --watcher.feed.watchers == 0) {
            feeds.remove(watcher.feed.camera);
        }
    }

    /** The next picture to send; null once the viewer has closed. */
    private synchronized byte @Nullable [] awaitPicture(Watcher watcher) throws InterruptedException {
        Feed feed = watcher.feed;
        long repeatNanos = System.nanoTime() + REPEAT.toNanos();
        while (!closed
                && (feed.jpeg == null || (feed.sequence == watcher.sequence && System.nanoTime() < repeatNanos))) {
            TimeUnit.NANOSECONDS.timedWait(
                    this, feed.jpeg == null ? REPEAT.toNanos() : repeatNanos - System.nanoTime());
        }
        watcher.sequence = feed.sequence;
        watcher.activeNanos = nanoClock.getAsLong();
        return closed ? null : feed.jpeg;
    }

    synchronized boolean areWatched() {
        return !watchers.isEmpty();
    }

    /** Takes a camera's newest result that has a mask. */
    void accept(Result result) {
        Feed feed = feedOf(result.timings().camera());
        if (feed != null && state.hasSignal(feed.camera)) {
            showOverlay(feed, result);
        }
    }

    private synchronized @Nullable Feed feedOf(String camera) {
        return feeds.get(camera);
    }

    /** Gives new watchers their first picture, replaces that of a camera which has stopped, and drops stuck watchers. */
    void tick() {
        for (Feed feed : watchedFeeds()) {
            boolean hasSignal = state.hasSignal(feed.camera);
            if (feed.sequence > 0 && (hasSignal || feed.showsNoSignal)) {
                continue;
            }
            Optional<Result> last = state.snapshots().latestResult(feed.camera);
            if (!hasSignal || last.isEmpty() || !showOverlay(feed, last.orElseThrow())) {
                FrameSize size = last.map(this::sizeOf).orElse(USUAL_SIZE.within(maxSide));
                show(feed, pictures().noSignal(feed.camera, size), true);
            }
        }
    }

    private synchronized List<Feed> watchedFeeds() {
        // Interrupting a thread closes the socket that it is writing to.
        watchers.stream()
                .filter(watcher -> nanoClock.getAsLong() - watcher.activeNanos > STUCK_NANOS)
                .forEach(watcher -> watcher.thread.interrupt());
        return List.copyOf(feeds.values());
    }

    private @Nullable FrameSize sizeOf(Result result) {
        FrameSize size = result.mask() == null ? null : StillImages.sizeOf(result.mask());
        return size == null ? null : size.within(maxSide);
    }

    private boolean showOverlay(Feed feed, Result result) {
        FrameSize size = sizeOf(result);
        byte[] jpeg = size == null ? null : pictures().overlay(result, size, state.zonesOf(feed.camera));
        if (jpeg != null) {
            show(feed, jpeg, false);
        }
        return jpeg != null;
    }

    private synchronized void show(Feed feed, byte[] jpeg, boolean noSignal) {
        feed.jpeg = jpeg;
        feed.showsNoSignal = noSignal;
        feed.sequence++;
        notifyAll();
    }

    /** Made when it is first needed, because it loads native libraries. */
    private StreamPictures pictures() {
        if (pictures == null) {
            pictures = new StreamPictures();
        }
        return pictures;
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
        if (pictures != null) {
            pictures.close();
            pictures = null;
        }
    }
}
