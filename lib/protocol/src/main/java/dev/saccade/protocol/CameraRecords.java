package dev.saccade.protocol;

import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads one camera's earlier records from a partition of the frames topic again, with no consumer group: a video
 * packet can be decoded only after those since its key frame. Records that retention has deleted are passed over. For
 * one thread, and one range at a time.
 */
public final class CameraRecords implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Consumer<byte[], byte[]> consumer;
    private final JsonFrames json;

    /** Connects when it is first asked for records. */
    public CameraRecords(Connection connection, JsonFrames json) {
        this.json = json;
        consumer = connection.consumer(Map.of(
                // After a seek, the next fetch has to wait for the one in progress.
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20, ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
    }

    /**
     * The camera's records from the offset {@code first} to the offset {@code until}, or to the partition's end.
     * Iterating throws Kafka's {@link TimeoutException} if the broker gives nothing for a minute.
     */
    public Iterator<ConsumerRecord<byte[], byte[]>> read(
            TopicPartition partition, String camera, long first, long until) {
        return read(
                partition, first, until, records -> records.map(json::unwrap).filter(record -> isOf(camera, record)));
    }

    /** The same for the records of all cameras. */
    public Iterator<ConsumerRecord<byte[], byte[]>> readAll(TopicPartition partition, long first, long until) {
        return read(partition, first, until, records -> records.map(json::unwrap));
    }

    /** The same to the end, for a topic of outputs, whose JSON is no frame. */
    public Iterator<ConsumerRecord<byte[], byte[]>> readAsTheyAre(TopicPartition partition, long first) {
        return read(partition, first, Long.MAX_VALUE, UnaryOperator.identity());
    }

    private Iterator<ConsumerRecord<byte[], byte[]>> read(
            TopicPartition partition,
            long first,
            long until,
            UnaryOperator<Stream<ConsumerRecord<byte[], byte[]>>> select) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, first);
        long last = Math.min(until, consumer.endOffsets(List.of(partition)).getOrDefault(partition, 0L) - 1);
        return new Iterator<>() {
            private Iterator<ConsumerRecord<byte[], byte[]>> batch = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!batch.hasNext() && consumer.position(partition) <= last) {
                    batch = select.apply(nextBatch(partition).stream().filter(record -> record.offset() <= last))
                            .iterator();
                }
                return batch.hasNext();
            }

            @Override
            public ConsumerRecord<byte[], byte[]> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return batch.next();
            }
        };
    }

    /** Polls until the position has moved. */
    private List<ConsumerRecord<byte[], byte[]>> nextBatch(TopicPartition partition) {
        long position = consumer.position(partition);
        for (long since = System.nanoTime(); System.nanoTime() - since < PATIENCE.toNanos(); ) {
            List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL).records(partition);
            if (consumer.position(partition) != position) {
                return records;
            }
        }
        throw new TimeoutException("offset " + position + " of " + partition + " could not be read again in a minute");
    }

    private static boolean isOf(String camera, ConsumerRecord<byte[], byte[]> record) {
        try {
            return CameraId.of(record.key()).equals(camera);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
