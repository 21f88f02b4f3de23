package dev.saccade.sink;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds every frame's result to some outputs, on a thread of its own.
 *
 * <p>It follows the timings topic, which has one record for every frame. Beside that topic's offsets it commits the
 * frames topic's, which is how an ingest knows not to run too far ahead of it.
 */
public final class SinkService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SinkService.class);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final long COMMIT_NANOS = Duration.ofMillis(200).toNanos();

    private final Topics topics;
    private final Scope scope;
    private final List<Output> outputs;
    private final Consumer<byte[], byte[]> consumer;
    private final Gatherer gatherer;
    private final Thread thread = new Thread(this::run, "saccade-sink");
    private final Map<TopicPartition, OffsetAndMetadata> handled = new HashMap<>();
    private final Map<Integer, Long> reached = new ConcurrentHashMap<>();
    private volatile boolean ready;
    private volatile boolean stopping;
    private volatile @Nullable Throwable failure;

    /**
     * Which results a sink takes.
     *
     * @param group its consumer group; a sink that comes back with the same one goes on where it stopped
     * @param fromNow whether a new group starts at the topic's end and not its beginning
     * @param runs by the {@code run} header
     */
    public record Scope(String group, boolean fromNow, Predicate<String> runs) {}

    /** Starts reading, and takes over the outputs. The admin client stays the caller's. */
    public SinkService(Connection connection, Admin admin, Topics topics, Scope scope, List<Output> outputs) {
        this.topics = topics;
        this.scope = scope;
        this.outputs = outputs;
        gatherer = new Gatherer(connection, admin, topics);
        // A fixed member id lets a restart replace a killed sink without waiting for its session to lapse.
        consumer = connection.consumer(Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                scope.group(),
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                "sink",
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                15_000,
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                32,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                scope.fromNow() ? "latest" : "earliest"));
        thread.start();
    }

    private void run() {
        try {
            consumer.subscribe(List.of(topics.timings()));
            for (long committedAt = 0; !stopping; ) {
                step();
                if (System.nanoTime() - committedAt > COMMIT_NANOS) {
                    flush();
                    consumer.commitAsync(
                            Map.copyOf(handled), (offsets, error) -> LOG.debug("committed {}", offsets, error));
                    committedAt = System.nanoTime();
                }
            }
            flush();
            consumer.commitSync(handled, Duration.ofSeconds(3));
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            failure = stopping && e instanceof KafkaException ? null : e;
        } finally {
            release();
        }
    }

    private void step() throws IOException {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(ready ? POLL : Duration.ofMillis(10));
        if (!ready && !consumer.assignment().isEmpty()) {
            // Asking fixes each position, so that nothing published from now on is missed.
            consumer.assignment().forEach(consumer::position);
            ready = true;
        }
        for (ConsumerRecord<byte[], byte[]> record : records) {
            handle(record);
        }
    }

    private void handle(ConsumerRecord<byte[], byte[]> record) throws IOException {
        Timings timings;
        FrameHeaders headers;
        try {
            timings = Json.read(record.value(), Timings.class);
            headers = FrameHeaders.read(record.headers());
            if (timings.camera() == null || timings.status() == null) {
                throw new IllegalArgumentException("it has no camera or status");
            }
        } catch (IllegalArgumentException e) {
            LOG.warn("offset {} of {} is passed over: {}", record.offset(), record.topic(), e.getMessage());
            return;
        }
        if (scope.runs().test(headers.run())) {
            Result result = gatherer.gather(record, timings, headers);
            for (Output output : outputs) {
                output.accept(result);
            }
        }
        handled.put(new TopicPartition(record.topic(), record.partition()), new OffsetAndMetadata(record.offset() + 1));
        handled.put(
                new TopicPartition(topics.frames(), record.partition()),
                new OffsetAndMetadata(timings.sourceOffset() + 1));
        reached.put(record.partition(), timings.sourceOffset());
    }

    private void flush() throws IOException {
        for (Output output : outputs) {
            output.flush();
        }
    }

    private void release() {
        Thread.interrupted();
        for (Output output : outputs) {
            try {
                output.close();
            } catch (IOException | RuntimeException e) {
                failure = Objects.requireNonNullElse(failure, e);
            }
        }
        gatherer.close();
        consumer.close(CloseOptions.timeout(Duration.ofSeconds(2))
                .withGroupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    /** Whether it has its partitions. */
    public boolean isReady() {
        return ready;
    }

    /** Whether it has handled the frames up to these offsets, by partition. */
    public boolean hasReached(Map<Integer, Long> frameOffsets) {
        return frameOffsets.entrySet().stream()
                .allMatch(last -> reached.getOrDefault(last.getKey(), -1L) >= last.getValue());
    }

    /** Throws what stopped the sink, if anything has. */
    public void requireAlive() {
        Throwable error = failure;
        if (error instanceof IOException io) {
            throw new UncheckedIOException("cannot write the output", io);
        } else if (error instanceof FencedInstanceIdException) {
            throw new ClusterException("another sink has taken over the same output folder");
        } else if (error != null) {
            throw new ClusterException("the sink stopped", error);
        }
    }

    /** Finishes the results in hand, and closes the outputs. */
    @Override
    public void close() {
        stopping = true;
        try {
            thread.join(10_000);
            // Still there, it is waiting for a broker that has gone.
            thread.interrupt();
            thread.join(5_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        requireAlive();
    }
}
