package dev.saccade.processor;

import dev.saccade.protocol.FrameHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The application's consumer, made to hand over a live camera's newest frame.
 *
 * <p>A consumer fetches ahead while the last batch is being worked on, so what it returns next is a whole budget
 * old. When a poll gives live frames without having had to wait, or leaves more on the broker, this one polls again
 * and returns all that it got.
 */
final class CatchingUpConsumer extends KafkaConsumer<byte[], byte[]> {
    /** About a round trip to a broker that has records ready. */
    private static final Duration ROUND_TRIP = Duration.ofMillis(4);
    /** How long to wait for records that the broker is known to have. */
    private static final Duration FETCH = Duration.ofMillis(100);
    /** With {@link #MOST_POLLS}, bounds the memory and time that one batch of a long backlog takes. */
    private static final long MOST_BYTES = 32 << 20;

    private static final int MOST_POLLS = 64;

    private final NewestFrames newest;
    private final boolean skipUnmarked;
    /** Polled, and not yet handed over. */
    private Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> held = new HashMap<>();

    private Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();

    CatchingUpConsumer(Map<String, Object> settings, NewestFrames newest, boolean skipUnmarked) {
        super(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.newest = newest;
        this.skipUnmarked = skipUnmarked;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        try {
            catchUp(timeout);
        } catch (RuntimeException e) {
            putBack();
            throw e;
        }
        held.values()
                .forEach(records ->
                        records.forEach(record -> newest.fetched(record.partition(), record.key(), record.offset())));
        ConsumerRecords<byte[], byte[]> all = new ConsumerRecords<>(held, next);
        held = new HashMap<>();
        next = new HashMap<>();
        return all;
    }

    private void catchUp(Duration timeout) {
        long started = System.nanoTime();
        ConsumerRecords<byte[], byte[]> batch = super.poll(timeout);
        boolean stale = System.nanoTime() - started < ROUND_TRIP.toNanos();
        long bytes = 0;
        for (int polls = 1; ; polls++, stale = false) {
            boolean live = false;
            for (ConsumerRecord<byte[], byte[]> record : batch) {
                held.computeIfAbsent(
                                new TopicPartition(record.topic(), record.partition()), partition -> new ArrayList<>())
                        .add(record);
                bytes += record.serializedValueSize();
                live |= isLive(record);
            }
            next.putAll(batch.nextOffsets());
            boolean behind = live
                    && batch.partitions().stream()
                            .anyMatch(partition -> currentLag(partition).orElse(0) > 0);
            if (!live || !(stale || behind) || bytes >= MOST_BYTES || polls == MOST_POLLS) {
                return;
            }
            batch = super.poll(behind ? FETCH : ROUND_TRIP);
        }
    }

    private boolean isLive(ConsumerRecord<byte[], byte[]> record) {
        try {
            return Objects.requireNonNullElse(
                    FrameHeaders.read(record.headers()).live(), skipUnmarked);
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    /** Rewinds to the records in hand, so that no offset is committed past a record that was never handed over. */
    private void putBack() {
        held.forEach((partition, records) -> {
            if (assignment().contains(partition)) {
                seek(partition, records.get(0).offset());
            }
        });
        held.clear();
        next.clear();
    }

    /** A rebalance runs inside a poll, which may be a second one. */
    @Override
    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        super.subscribe(topics, new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                putBack();
                listener.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                putBack();
                listener.onPartitionsAssigned(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                putBack();
                listener.onPartitionsLost(partitions);
            }
        });
    }
}
