package dev.saccade.sink;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;

/** Reads one partition in step with the timings, to find the record that belongs to each. */
final class Follower implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    /** A transaction becomes visible one partition at a time, so a record may be a moment behind its timings. */
    private static final long GRACE_NANOS = Duration.ofSeconds(10).toNanos();

    /** Past this gap it is cheaper to look an output up than to read on to it. */
    private static final long LONG_GAP_MS = 10_000;

    private final Consumer<byte[], byte[]> consumer;
    private final Admin admin;
    private final TopicPartition partition;
    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
    private boolean exhausted;
    private long lastPublishedMs;
    private long lastWanted = Long.MAX_VALUE;

    Follower(Connection connection, Admin admin, TopicPartition partition) {
        this.admin = admin;
        this.partition = partition;
        // After a seek, the next fetch has to wait for the one in progress.
        consumer = connection.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100));
        consumer.assign(List.of(partition));
    }

    /** The record at an offset, unless retention has taken it. */
    Optional<byte[]> at(long offset) {
        // Reading on is cheaper than seeking, unless many frames were skipped.
        if (offset <= lastWanted || offset > lastWanted + 16 + fetched.size()) {
            seek(offset);
        }
        return find(offset, ConsumerRecord::offset);
    }

    /** The output for the frame at an offset, which was published at this time. */
    Optional<byte[]> outputFor(long sourceOffset, long publishedMs) {
        // The output is found by its time at the start, and after a stretch in which none was asked for.
        boolean away = publishedMs - lastPublishedMs > LONG_GAP_MS;
        lastPublishedMs = publishedMs;
        if (sourceOffset <= lastWanted || away) {
            OffsetAndTimestamp first = consumer.offsetsForTimes(Map.of(partition, Math.max(0, publishedMs)))
                    .get(partition);
            if (first != null) {
                seek(first.offset());
            }
        }
        return find(sourceOffset, record -> {
            try {
                return Objects.requireNonNullElse(
                        FrameHeaders.number(record.headers(), FrameHeaders.SOURCE_OFFSET), -1L);
            } catch (IllegalArgumentException notOurs) {
                return -1;
            }
        });
    }

    private void seek(long offset) {
        fetched.clear();
        consumer.seek(partition, offset);
    }

    private Optional<byte[]> find(long wanted, ToLongFunction<ConsumerRecord<byte[], byte[]>> key) {
        lastWanted = wanted;
        long since = System.nanoTime();
        while (true) {
            while (!fetched.isEmpty() && key.applyAsLong(fetched.element()) < wanted) {
                fetched.remove();
            }
            if (!fetched.isEmpty()) {
                return key.applyAsLong(fetched.element()) == wanted
                        ? Optional.ofNullable(fetched.remove().value())
                        : Optional.empty();
            }
            consumer.poll(POLL).forEach(fetched::add);
            // Once a record has been found missing at the end, the next ones are missing too, and are not waited for.
            exhausted = fetched.isEmpty() && (exhausted || System.nanoTime() - since > GRACE_NANOS) && isExhausted();
            if (exhausted) {
                return Optional.empty();
            }
        }
    }

    /** Silence is not enough: the broker may be away, or another transaction open. The partition's very end must have been read. */
    private boolean isExhausted() {
        try {
            long end = ClusterException.await(
                            admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                                    .partitionResult(partition),
                            "find the end of " + partition)
                    .offset();
            return consumer.position(partition) >= end;
        } catch (ClusterException | org.apache.kafka.common.errors.TimeoutException brokerAway) {
            return false;
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
