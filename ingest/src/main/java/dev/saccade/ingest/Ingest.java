package dev.saccade.ingest;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes sources to the frames topic, each on a thread of its own, so that none holds up another. */
public final class Ingest implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ingest.class);

    private final Producer<byte[], byte[]> producer;
    private final List<Thread> threads = new ArrayList<>();
    private final List<String> runs = new ArrayList<>();
    private final Map<Integer, Long> lastOffsets = new ConcurrentHashMap<>();
    private final AtomicLong published = new AtomicLong();
    private final AtomicInteger failures = new AtomicInteger();
    private final Losses losses = new Losses();

    /**
     * How much is published.
     *
     * @param frames from each source
     * @param ahead how many of a recording's frames may wait unread
     * @param sinkGroups sinks to wait for even if they have not started yet
     */
    public record Limits(long frames, int ahead, Set<String> sinkGroups) {}

    /** Takes over the sources, and closes each when it is done. The admin client stays the caller's. */
    public Ingest(Connection connection, Admin admin, Topics topics, List<Source> sources, Limits limits) {
        ConsumerProgress progress = new ConsumerProgress(admin, topics, limits.sinkGroups());
        // Unread frames may fill a quarter of a partition's retention, even if every source falls on the same one.
        long bytesEach = retentionBytes(admin, topics.frames()) / 4 / sources.size();
        // A camera must go on being read while the broker is away, so each publisher decides how long to wait.
        producer = connection.producer(Duration.ZERO);
        for (Source source : sources) {
            Publisher publisher = new Publisher(
                    producer,
                    topics.frames(),
                    new UnreadFrames(progress::position, limits.ahead(), bytesEach, losses, TimeSource.SYSTEM),
                    limits.frames(),
                    losses,
                    TimeSource.SYSTEM,
                    this::countPublished);
            runs.add(publisher.run());
            Thread thread = new Thread(() -> publish(publisher, source), "saccade-ingest-" + threads.size());
            thread.setDaemon(true);
            threads.add(thread);
        }
    }

    private static long retentionBytes(Admin admin, String topic) {
        long bytes = TopicLayout.setting(admin, topic, TopicConfig.RETENTION_BYTES_CONFIG);
        return bytes > 0 ? bytes : Long.MAX_VALUE;
    }

    private void countPublished(RecordMetadata sent, boolean selected) {
        lastOffsets.merge(sent.partition(), sent.offset(), Math::max);
        published.addAndGet(selected ? 1 : 0);
    }

    private void publish(Publisher publisher, Source source) {
        try (source) {
            publisher.publish(source);
        } catch (InterruptException e) {
            LOG.debug("stopped", e);
        } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
            failures.incrementAndGet();
            LOG.error(
                    "{}",
                    e instanceof SourceException || e instanceof ClusterException ? e.getMessage() : e.toString());
            LOG.debug("the source failed", e);
        }
    }

    /** Starts every source. */
    public void start() {
        threads.forEach(Thread::start);
    }

    /** Whether a {@code run} header is of a frame published here. */
    public boolean owns(String run) {
        return runs.stream().anyMatch(run::startsWith);
    }

    /** Whether every source has ended or failed. */
    public boolean isDone() {
        return threads.stream().noneMatch(Thread::isAlive);
    }

    /** How many sources failed. Each has logged why. */
    public int failures() {
        return failures.get();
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
    public void stop() {
        threads.forEach(Thread::interrupt);
    }

    @Override
    public void close() {
        stop();
        try {
            for (Thread thread : threads) {
                thread.join(2000);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        producer.close(Duration.ofSeconds(5));
    }
}
