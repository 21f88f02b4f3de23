package dev.saccade.ingest;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.TopicMetadata;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes sources to the frames topic, each on a thread of its own, so that none holds up another. Sources can be
 * added, replaced and removed while it runs. Only if the topic is too small for all at once do files take turns.
 */
public final class Ingest implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ingest.class);
    private static final Duration STATUS_INTERVAL = Duration.ofMillis(500);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);
    /** For a topic whose settings this account may not read: that of the topics that Saccade creates. */
    private static final long ASSUMED_RETENTION_BYTES = 1L << 30;

    private final Topics topics;
    private final Limits limits;
    private final int partitions;
    private final long retentionBytes;
    /** How many files may be published at once. */
    private final int maxFiles;

    private final Semaphore turns;
    private final ConsumerProgress progress;
    private final Producer<byte[], byte[]> producer;
    private final StatusPublisher statusPublisher;
    /** Null if this account may not read the topic's retention. */
    private final @Nullable ReplayWindow replayWindow;

    private final Consumer<String> announceReplayWindow;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "saccade-status");
        thread.setDaemon(true);
        return thread;
    });
    /** What the run key of every frame published here starts with. */
    private final String runPrefix = UUID.randomUUID().toString();

    private final Map<Integer, Long> lastOffsets = new ConcurrentHashMap<>();
    private final AtomicLong published = new AtomicLong();
    private final AtomicInteger failures = new AtomicInteger();
    private final Losses losses = new Losses();

    /** By name. Guarded by this, as are the fields below. */
    private final Map<String, SourceThread> sources = new LinkedHashMap<>();
    /** By name, those that were replaced or removed, and may still be ending. */
    private final Map<String, List<SourceThread>> stopping = new HashMap<>();

    private long started;
    private long earlierConnectionFailures;

    /**
     * How much is published.
     *
     * @param frames from each source
     * @param ahead how many of a recording's frames may wait unread
     * @param sinkGroups sinks to wait for even if they have not started yet
     */
    public record Limits(long frames, int ahead, Set<String> sinkGroups) {}

    /**
     * Has no sources yet. The admin client stays the caller's.
     *
     * @param announceReplayWindow gets a sentence on how many minutes of live frames the topic holds
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    public Ingest(
            Connection connection, Admin admin, Topics topics, Limits limits, Consumer<String> announceReplayWindow) {
        this.topics = topics;
        this.limits = limits;
        this.announceReplayWindow = announceReplayWindow;
        progress = new ConsumerProgress(admin, topics, limits.sinkGroups());
        partitions = TopicMetadata.partitions(admin, topics.frames()).size();
        Map<String, Long> settings = TopicMetadata.numericSettings(admin, topics.frames());
        retentionBytes = limit(settings.getOrDefault(TopicConfig.RETENTION_BYTES_CONFIG, ASSUMED_RETENTION_BYTES));
        maxFiles =
                maxFiles(partitions, retentionBytes, settings.getOrDefault(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, (long)
                        Topics.MAX_RECORD_BYTES));
        turns = new Semaphore(maxFiles, /* fair= */ true);
        Long retentionMs = settings.get(TopicConfig.RETENTION_MS_CONFIG);
        replayWindow = retentionMs == null
                ? null
                : new ReplayWindow(topics.frames(), retentionBytes, limit(retentionMs), TimeSource.SYSTEM);
        // A camera must go on being read while the broker is away, so each publisher decides how long to wait.
        producer = connection.producer(Duration.ZERO);
        statusPublisher = new StatusPublisher(producer, topics.status(), TimeSource.SYSTEM);
        timer.scheduleWithFixedDelay(this::report, 0, STATUS_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static long limit(long setting) {
        return setting > 0 ? setting : Long.MAX_VALUE;
    }

    /**
     * Unread frames get a quarter of the retention, and each recording may pass its part of that by one frame of any
     * size. The other three quarters must hold those frames.
     */
    static int maxFiles(int partitions, long retentionBytes, long maxRecordBytes) {
        return (int) (partitions * Math.max(1, Math.floor(0.75 * retentionBytes / maxRecordBytes)));
    }

    private void report() {
        try {
            Optional.ofNullable(replayWindow).flatMap(ReplayWindow::update).ifPresent(announceReplayWindow);
            if (topics.uses(topics.status())) {
                statusPublisher.publish(statuses());
            }
        } catch (KafkaException e) {
            LOG.debug("the cameras' states were not published", e);
        }
    }

    /** Starts sources, by any names. It takes them over, and closes each when it is done. */
    public void start(Map<String, Source> opened) {
        update(opened, opened.keySet());
    }

    /** Starts sources in place of any with the same names, and stops all whose names are not {@code wanted}. */
    public synchronized void update(Map<String, Source> opened, Set<String> wanted) {
        for (String name : List.copyOf(sources.keySet())) {
            if (opened.containsKey(name) || !wanted.contains(name)) {
                SourceThread old = Objects.requireNonNull(sources.remove(name));
                old.stop();
                earlierConnectionFailures += old.connectionFailures();
                stopping.computeIfAbsent(name, none -> new ArrayList<>()).add(old);
            }
        }
        stopping.values().forEach(threads -> threads.removeIf(SourceThread::isDone));
        stopping.values().removeIf(List::isEmpty);
        opened.forEach((name, source) -> {
            // A server might close a connection that waits for long.
            boolean takesTurns = wanted.size() > maxFiles && source.health().isEmpty() && !source.isLive();
            sources.put(
                    name,
                    new SourceThread(
                            source,
                            newPublisher(source, takesTurns ? maxFiles : wanted.size()),
                            takesTurns ? turns : null,
                            stopping.getOrDefault(name, List.of()),
                            failures::incrementAndGet));
        });
    }

    private Publisher newPublisher(Source source, int sourceCount) {
        // Unread frames may fill a quarter of a partition's retention, even if every source falls on the same one.
        long maxUnreadBytes = retentionBytes / 4 / sourceCount;
        return new Publisher(
                producer,
                topics.frames(),
                partitions,
                runPrefix + "." + started++,
                new UnreadFrames(progress::position, limits.ahead(), maxUnreadBytes, losses, TimeSource.SYSTEM),
                limits.frames(),
                losses,
                TimeSource.SYSTEM,
                (sent, selected, bytes) -> {
                    lastOffsets.merge(sent.partition(), sent.offset(), Math::max);
                    published.addAndGet(selected ? 1 : 0);
                    if (replayWindow != null && source.isLive()) {
                        replayWindow.add(sent.partition(), bytes);
                    }
                });
    }

    /** Whether a {@linkplain FrameHeaders#runKey run key} is of a frame published here. */
    public boolean owns(String run) {
        return run.startsWith(runPrefix) || run.startsWith(FrameHeaders.REPLAY_KEY_PREFIX + runPrefix);
    }

    /** Whether it has sources, and every one has ended or failed. */
    public synchronized boolean isDone() {
        return !sources.isEmpty() && sources.values().stream().allMatch(SourceThread::isDone);
    }

    /** Whether stopping now would leave part of a recording unread. */
    public synchronized boolean isReadingRecording() {
        return sources.values().stream().anyMatch(SourceThread::isReadingRecording);
    }

    /** Whether the source of this name is a live camera that is no longer being tried. */
    public synchronized boolean hasGivenUpOn(String name) {
        SourceThread source = sources.get(name);
        return source != null && source.isFailedCamera();
    }

    /** The status of every source that has a connection. */
    public synchronized List<CameraStatus> statuses() {
        return sources.values().stream()
                .flatMap(source -> source.status().stream())
                .toList();
    }

    /** How many sources failed for good. Each has logged why. */
    public int failures() {
        return failures.get();
    }

    /** How many connections could not be made, or were lost, and were tried again. */
    public synchronized long connectionFailures() {
        return earlierConnectionFailures
                + sources.values().stream()
                        .mapToLong(SourceThread::connectionFailures)
                        .sum();
    }

    /** How many seconds of live frames the topic holds; NaN until that is known. */
    public double replaySeconds() {
        return replayWindow == null ? Double.NaN : replayWindow.seconds();
    }

    /** The frames that it could not deliver. */
    public Losses losses() {
        return losses;
    }

    /** How many frames the broker has taken, not counting packets that are to get no mask. */
    public long published() {
        return published.get();
    }

    /** The last offset published, by partition. */
    public Map<Integer, Long> lastOffsets() {
        return Map.copyOf(lastOffsets);
    }

    /** Stops reading the sources. */
    public synchronized void stop() {
        sources.values().forEach(SourceThread::stop);
    }

    private synchronized List<SourceThread> threads() {
        return Stream.concat(
                        sources.values().stream(), stopping.values().stream().flatMap(List::stream))
                .toList();
    }

    @Override
    public void close() {
        stop();
        timer.shutdown();
        try {
            for (SourceThread thread : threads()) {
                thread.awaitEnd(STOP_TIMEOUT);
            }
            report();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        producer.close(Duration.ofSeconds(5));
    }
}
