package dev.saccade.protocol;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * Finds about where an output is on a partition, by bisection. Kafka's own index is of no use for that, since outputs have
 * their frames' timestamps, which need not rise.
 */
public final class OutputSearch {
    /** Reading on through this many records costs less than another request. */
    private static final long NEAR = 16;

    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private OutputSearch() {}

    /** The offset of an output's frame on the topic that its processor read; null if it does not say. */
    public static @Nullable Long inputOffset(Headers output) {
        try {
            Long copy = HeaderCodec.number(output, FrameHeaders.COPY_OFFSET);
            return copy != null ? copy : HeaderCodec.number(output, FrameHeaders.SOURCE_OFFSET);
        } catch (IllegalArgumentException notOurs) {
            return null;
        }
    }

    /** When an output was made. Those of release 0.1.0 have that as their timestamp. */
    public static long processedMs(ConsumerRecord<byte[], byte[]> output) {
        try {
            return Objects.requireNonNullElse(
                    HeaderCodec.number(output.headers(), FrameHeaders.PROCESSED_MS), output.timestamp());
        } catch (IllegalArgumentException notOurs) {
            return output.timestamp();
        }
    }

    /**
     * Returns an offset from {@code start} to {@code end} at which the outputs still pass a test, close to the last such.
     * It moves the consumer, and throws Kafka's {@link TimeoutException} if the broker is away.
     *
     * @param isEarlier whether an output comes before the one that is wanted, apart from a little disorder
     */
    public static long offsetBefore(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long start,
            long end,
            Predicate<ConsumerRecord<byte[], byte[]>> isEarlier) {
        if (end - start <= NEAR || !isBefore(consumer, partition, start, end, isEarlier)) {
            return start;
        }
        long low = start;
        long high = end;
        // A reader is usually near the end, so the steps back from there grow until they would pass the middle.
        for (long step = NEAR; high - low > NEAR; step = Math.min(4 * step, high - low)) {
            long probe = high - Math.min(step, (high - low) / 2);
            if (isBefore(consumer, partition, probe, end, isEarlier)) {
                low = probe;
            } else {
                high = probe;
            }
        }
        return low;
    }

    /** Judges by several records, since one alone may be a picture that had to wait. */
    private static boolean isBefore(
            Consumer<byte[], byte[]> consumer,
            TopicPartition partition,
            long offset,
            long end,
            Predicate<ConsumerRecord<byte[], byte[]>> isEarlier) {
        consumer.seek(partition, offset);
        List<ConsumerRecord<byte[], byte[]>> records = List.of();
        for (long since = System.nanoTime(); records.isEmpty() && consumer.position(partition) < end; ) {
            if (System.nanoTime() - since > PATIENCE.toNanos()) {
                throw new TimeoutException("offset " + offset + " of " + partition + " could not be read in a minute");
            }
            records = consumer.poll(POLL).records(partition);
        }
        return !records.isEmpty() && records.stream().limit(NEAR).allMatch(isEarlier);
    }
}
