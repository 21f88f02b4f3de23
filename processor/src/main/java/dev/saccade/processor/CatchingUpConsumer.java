package dev.saccade.processor;

import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.VideoRecords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The application's consumer, made to hand over a live camera's newest frame, and to report what retention deleted.
 * It also unwraps frames that are JSON, since their camera must be known to tell which is newest.
 *
 * <p>A consumer fetches ahead while the last batch is being worked on, so what it returns next is as old as a frame
 * takes to segment. When a poll gives live frames without having had to wait, or leaves more on the broker, this one
 * polls again and returns all that it got.
 */
final class CatchingUpConsumer extends KafkaConsumer<byte[], byte[]> {
    /** About a round trip to a broker that has records ready. */
    private static final Duration ROUND_TRIP = Duration.ofMillis(4);
    /** How long to wait for records that the broker is known to have. */
    private static final Duration FETCH = Duration.ofMillis(100);
    /** With {@link #MAX_POLLS}, bounds the memory and time that one batch of a long backlog takes. */
    private static final long MAX_BYTES = 32 << 20;

    private static final int MAX_POLLS = 64;

    private final String framesTopic;
    private final NewestFrames newest;
    private final WorkerLoad load;
    private final ExpiredInput expired;
    private final Runnable onNewPartitions;
    private final ProcessorSettings processing;
    private final Map<TopicPartition, ExpiredOffsets> uncommittedGaps = new HashMap<>();
    /** Polled, and not yet handed over. */
    private Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> held = new HashMap<>();

    private Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();

    CatchingUpConsumer(
            Map<String, Object> settings,
            String framesTopic,
            NewestFrames newest,
            WorkerLoad load,
            ProcessorSettings processing,
            ExpiredInput expired,
            Runnable onNewPartitions) {
        super(withoutOffsetReset(settings), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.framesTopic = framesTopic;
        this.expired = expired;
        this.onNewPartitions = onNewPartitions;
        this.newest = newest;
        this.load = load;
        this.processing = processing;
    }

    /**
     * Makes a poll throw where it would pass over deleted records. Kafka Streams still chooses where a new group
     * starts.
     */
    private static Map<String, Object> withoutOffsetReset(Map<String, Object> settings) {
        Map<String, Object> changed = new HashMap<>(settings);
        changed.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return changed;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        try {
            catchUp(timeout);
        } catch (RuntimeException e) {
            putBack();
            if (e instanceof NoOffsetForPartitionException unread) {
                expired.checkUnread(this, unread.partitions())
                        .forEach(gap -> uncommittedGaps.put(gap.partition(), gap));
            }
            throw e;
        }
        held.values().stream().flatMap(List::stream).filter(this::isFrame).forEach(this::noteFetched);
        held.keySet().stream()
                .filter(partition -> partition.topic().equals(framesTopic))
                .forEach(partition -> newest.setLag(
                        partition.partition(), currentLag(partition).orElse(0)));
        addPlaceholders();
        ConsumerRecords<byte[], byte[]> all = new ConsumerRecords<>(held, next);
        held = new HashMap<>();
        next = new HashMap<>();
        return all;
    }

    private void noteFetched(ConsumerRecord<byte[], byte[]> record) {
        Optional<VideoPacket> packet = VideoRecords.readIfValid(record.headers(), record.value());
        newest.fetched(
                record.partition(),
                record.key(),
                HeaderCodec.runKey(record.headers()),
                record.offset(),
                packet.filter(VideoPacket::decodeOnly).isEmpty(),
                packet.filter(VideoPacket::canStartDecoding).isPresent());
    }

    /**
     * Lets Kafka Streams commit past each gap that no record has followed. A paused partition's task is not ready for
     * one.
     */
    private void addPlaceholders() {
        if (uncommittedGaps.isEmpty()) {
            return;
        }
        uncommittedGaps.keySet().retainAll(assignment());
        uncommittedGaps.keySet().removeAll(held.keySet());
        for (ExpiredOffsets gap : List.copyOf(uncommittedGaps.values())) {
            if (!paused().contains(gap.partition())) {
                held.put(gap.partition(), List.of(ExpiredInput.placeholder(gap)));
                next.putIfAbsent(gap.partition(), new OffsetAndMetadata(gap.end()));
                uncommittedGaps.remove(gap.partition());
            }
        }
    }

    private void catchUp(Duration timeout) {
        long started = System.nanoTime();
        ConsumerRecords<byte[], byte[]> batch = pollOnce(timeout);
        long answered = System.nanoTime();
        load.waited(started, answered);
        boolean stale = answered - started < ROUND_TRIP.toNanos();
        long bytes = 0;
        for (int polls = 1; ; polls++, stale = false) {
            boolean live = false;
            for (ConsumerRecord<byte[], byte[]> record : batch) {
                held.computeIfAbsent(
                                new TopicPartition(record.topic(), record.partition()), partition -> new ArrayList<>())
                        .add(isFrame(record) ? processing.json().unwrap(record) : record);
                bytes += record.serializedValueSize();
                live |= isFrame(record) && isLive(record);
            }
            next.putAll(batch.nextOffsets());
            boolean behind = live
                    && batch.partitions().stream()
                            .anyMatch(partition -> currentLag(partition).orElse(0) > 0);
            if (!live || !(stale || behind) || bytes >= MAX_BYTES || polls == MAX_POLLS) {
                return;
            }
            batch = pollOnce(behind ? FETCH : ROUND_TRIP);
        }
    }

    private ConsumerRecords<byte[], byte[]> pollOnce(Duration timeout) {
        try {
            return super.poll(timeout);
        } catch (OffsetOutOfRangeException e) {
            expired.skip(this, e).forEach(gap -> uncommittedGaps.put(gap.partition(), gap));
            return ConsumerRecords.empty();
        }
    }

    /** Hints come through the same consumer, with the same keys but offsets of their own. */
    private boolean isFrame(ConsumerRecord<byte[], byte[]> record) {
        return record.topic().equals(framesTopic);
    }

    private boolean isLive(ConsumerRecord<byte[], byte[]> record) {
        try {
            return processing.isLive(HeaderCodec.read(record.headers()));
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

    /** A rebalance runs inside a poll, and so perhaps while the records of an earlier poll are held. */
    @Override
    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        super.subscribe(topics, new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                putBack();
                partitions.forEach(partition -> newest.forget(partition.partition()));
                listener.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                putBack();
                if (!partitions.isEmpty()) {
                    onNewPartitions.run();
                }
                listener.onPartitionsAssigned(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                putBack();
                partitions.forEach(partition -> newest.forget(partition.partition()));
                listener.onPartitionsLost(partitions);
            }
        });
    }
}
