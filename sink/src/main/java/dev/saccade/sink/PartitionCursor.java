package dev.saccade.sink;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Offsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads one partition of frames or outputs in step with the timings, to find the record that belongs to each. */
final class PartitionCursor implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    /** A transaction becomes visible one partition at a time, so a record may be a moment behind its timings. */
    private static final long GRACE_NANOS = Duration.ofSeconds(10).toNanos();
    /** Up to this many frames ahead, reading on to a frame is cheaper than seeking to it. */
    private static final int MAX_FRAMES_READ_PAST = 16;
    /** The same for an output, which is smaller and takes more requests to look up. */
    private static final int MAX_OUTPUTS_READ_PAST = 256;

    private final Consumer<byte[], byte[]> consumer;
    private final Offsets offsets;
    private final TopicPartition partition;
    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
    private long lastFetchBytes;
    private boolean exhausted;
    /** The offset of the frame that was last asked about. */
    private long lastWanted = Long.MAX_VALUE;

    PartitionCursor(Connection connection, Offsets offsets, TopicPartition partition) {
        this.offsets = offsets;
        this.partition = partition;
        consumer = connection.consumer(Map.of(
                // After a seek, the next fetch has to wait for the one in progress.
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 100, ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        consumer.assign(List.of(partition));
    }

    /** The frame at an offset, unless retention has deleted it. */
    Optional<byte[]> at(long offset) {
        if (offset <= lastWanted || offset - lastWanted > MAX_FRAMES_READ_PAST + fetched.size()) {
            seek(offset);
        }
        return find(offset, ConsumerRecord::offset);
    }

    /**
     * The output for the frame at an offset, unless retention has deleted it. Its timings record has this timestamp.
     */
    Optional<byte[]> outputFor(long sourceOffset, long timestampMs) {
        if (sourceOffset <= lastWanted || sourceOffset - lastWanted > MAX_OUTPUTS_READ_PAST) {
            while (!trySeekBefore(sourceOffset, timestampMs)) {
                // The broker is away, and each try has waited for it.
                fetched.clear();
            }
        }
        return find(sourceOffset, PartitionCursor::sourceOffset);
    }

    /**
     * Moves to a frame's output or to one before it. The timestamp is only a first guess: on a topic with {@code
     * LogAppendTime} the broker stamps a mask earlier than its timings, and clocks can be set back. Outputs are in the
     * order of their frames, so the search steps back, further each time, until it is no longer past the frame.
     */
    private boolean trySeekBefore(long sourceOffset, long timestampMs) {
        try {
            OffsetAndTimestamp guess = consumer.offsetsForTimes(Map.of(partition, Math.max(0, timestampMs)))
                    .get(partition);
            long start = offsets.starts(List.of(partition)).getOrDefault(partition, 0L);
            long end = offsets.lastStable(List.of(partition)).getOrDefault(partition, start);
            long from = guess == null ? end : guess.offset();
            for (long step = 16; ; from -= step, step *= 4) {
                seek(Math.max(start, from));
                while (fetched.isEmpty() && consumer.position(partition) < end) {
                    poll();
                }
                long found = fetched.isEmpty() ? -1 : sourceOffset(fetched.element());
                if (from <= start || (found >= 0 && found <= sourceOffset)) {
                    return true;
                }
            }
        } catch (TimeoutException | ClusterException e) {
            if (ClusterException.chain(e).noneMatch(TimeoutException.class::isInstance)) {
                throw e;
            }
            return false;
        }
    }

    /** The offset of an output's frame, or -1 for a record that some other program published. */
    private static long sourceOffset(ConsumerRecord<byte[], byte[]> output) {
        try {
            return Objects.requireNonNullElse(HeaderCodec.number(output.headers(), FrameHeaders.SOURCE_OFFSET), -1L);
        } catch (IllegalArgumentException notOurs) {
            return -1;
        }
    }

    private void poll() {
        long bytes = 0;
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            fetched.add(record);
            bytes += Math.max(0, record.serializedValueSize());
        }
        lastFetchBytes = bytes > 0 ? bytes : lastFetchBytes;
    }

    /** About how much memory it holds: the last fetch, and the next one, which the consumer makes ahead of time. */
    long bufferedBytes() {
        return 2 * lastFetchBytes;
    }

    private void seek(long offset) {
        fetched.clear();
        consumer.seek(partition, offset);
    }

    /** Reads on until the record with the wanted key, a later one, or the end. */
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
            poll();
            // Once a record has been found missing at the end, the next ones are missing too, and are not waited for.
            exhausted = fetched.isEmpty() && (exhausted || System.nanoTime() - since > GRACE_NANOS) && isAtEnd();
            if (exhausted) {
                return Optional.empty();
            }
        }
    }

    /** An empty poll is not enough: the broker may be away, or another transaction open. */
    private boolean isAtEnd() {
        try {
            return consumer.position(partition)
                    >= offsets.ends(List.of(partition)).getOrDefault(partition, 0L);
        } catch (ClusterException | TimeoutException brokerAway) {
            return false;
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
