package dev.saccade.sink;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.output.Output;
import dev.saccade.sink.output.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds every frame's result to some outputs, on a thread of its own. */
public final class SinkService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SinkService.class);
    private static final long COMMIT_INTERVAL_NANOS = Duration.ofMillis(200).toNanos();

    private final Scope scope;
    private final List<Output> outputs;
    private final Losses losses = new Losses();
    private final TimingsConsumer consumer;
    private final ResultJoiner joiner;
    private final Thread thread = new Thread(this::run, "saccade-sink");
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
        this.scope = scope;
        this.outputs = outputs;
        joiner = new ResultJoiner(connection, admin, topics, losses);
        consumer = new TimingsConsumer(connection, new Offsets(admin), topics, scope.group(), scope.fromNow(), losses);
        thread.start();
    }

    private void run() {
        try {
            for (long committedNanos = System.nanoTime(); !stopping; ) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll()) {
                    handle(record);
                }
                if (System.nanoTime() - committedNanos > COMMIT_INTERVAL_NANOS) {
                    flush();
                    consumer.commitAsync();
                    committedNanos = System.nanoTime();
                }
            }
            flush();
            consumer.commitSync();
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            failure = stopping && e instanceof KafkaException ? null : e;
        } finally {
            release();
        }
    }

    private void handle(ConsumerRecord<byte[], byte[]> record) throws IOException {
        Timings timings;
        FrameHeaders headers;
        try {
            timings = Json.read(record.value(), Timings.class);
            headers = HeaderCodec.read(record.headers());
            requireComplete(timings, record);
        } catch (IllegalArgumentException e) {
            LOG.warn("offset {} of {} is passed over: {}", record.offset(), record.topic(), e.getMessage());
            consumer.passedOver(record);
            return;
        }
        if (scope.runs().test(headers.run())) {
            Result result = joiner.join(record, timings, headers);
            for (Output output : outputs) {
                output.accept(result);
            }
        }
        consumer.handled(record, timings.sourceOffset());
    }

    /** Any program may publish to the topic, so what later steps read is checked here. */
    private static void requireComplete(Timings timings, ConsumerRecord<byte[], byte[]> record) {
        if (timings.camera() == null || timings.status() == null || timings.stagesMs() == null) {
            throw new IllegalArgumentException("it has no camera, status or stages_ms");
        } else if (timings.sourceOffset() < 0 || timings.sourceOffset() == Long.MAX_VALUE) {
            throw new IllegalArgumentException("its source_offset is no offset");
        }
        HeaderCodec.text(record.headers(), FrameHeaders.MODEL);
        HeaderCodec.text(record.headers(), Trace.EXTRAS);
        HeaderCodec.number(record.headers(), FrameHeaders.BIT_DEPTH);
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
        joiner.close();
        consumer.close();
    }

    /** Whether it has its partitions. */
    public boolean isReady() {
        return consumer.isReady();
    }

    /** Whether every frame up to these offsets, by partition, has been handled or reported lost. */
    public boolean hasReached(Map<Integer, Long> frameOffsets) {
        return consumer.hasReached(frameOffsets);
    }

    /** What it could not deliver. */
    public Losses losses() {
        return losses;
    }

    /** Throws what stopped the sink, if anything has. */
    public void checkHealth() {
        Throwable error = failure;
        if (error instanceof IOException io) {
            throw new UncheckedIOException("cannot write the output", io);
        } else if (error instanceof OutOfMemoryError memory) {
            throw memory;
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
            // If it has not ended by now, it is waiting for a broker that has gone.
            thread.interrupt();
            thread.join(5_000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        checkHealth();
    }
}
