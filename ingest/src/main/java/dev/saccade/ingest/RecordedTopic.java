package dev.saccade.ingest;

import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A range of a frames topic, read with no consumer group, so that nothing on its cluster changes. */
public final class RecordedTopic implements Source {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Consumer<byte[], byte[]> consumer;
    private final Set<String> cameras;
    /** The partitions that are not finished, and the offset at which each stops. */
    private final Map<TopicPartition, Long> ends;

    private Iterator<ConsumerRecord<byte[], byte[]>> batch = Collections.emptyIterator();
    private final Map<TopicPartition, Long> limits;

    /**
     * What to replay. Starts are included and ends are not; null means no bound.
     *
     * @param cameras empty for all
     */
    public record Range(
            @Nullable Instant from,
            @Nullable Instant to,
            @Nullable Long fromOffset,
            @Nullable Long toOffset,
            Set<String> cameras) {}

    /** Fixes the range's end at what the topic holds now. */
    public RecordedTopic(Connection connection, String topic, Range range) {
        cameras = range.cameras();
        consumer = connection.consumer(Map.of());
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
        if (partitions.isEmpty()) {
            consumer.close();
            throw new SourceException("there is no topic " + topic + " at " + connection);
        }
        consumer.assign(partitions);
        ends = new HashMap<>(consumer.endOffsets(partitions));
        Map<TopicPartition, Long> starts = new HashMap<>(consumer.beginningOffsets(partitions));
        if (range.from() != null) {
            offsetsAt(range.from()).forEach((partition, offset) -> starts.merge(partition, offset, Math::max));
        }
        if (range.to() != null) {
            ends.putAll(offsetsAt(range.to()));
        }
        ends.replaceAll((partition, end) -> Math.min(end, Objects.requireNonNullElse(range.toOffset(), end)));
        starts.forEach((partition, start) ->
                consumer.seek(partition, Math.max(start, Objects.requireNonNullElse(range.fromOffset(), start))));
        limits = Map.copyOf(ends);
    }

    /** The first offset at or after a time, or the end. */
    private Map<TopicPartition, Long> offsetsAt(Instant time) {
        Map<TopicPartition, Long> offsets = new HashMap<>(ends);
        consumer.offsetsForTimes(ends.keySet().stream()
                        .collect(Collectors.toMap(
                                partition -> partition, partition -> Math.max(0, time.toEpochMilli()))))
                .forEach((partition, found) -> {
                    if (found != null) {
                        offsets.merge(partition, found.offset(), Math::min);
                    }
                });
        return offsets;
    }

    @Override
    public @Nullable Shot next() {
        for (long waitingSince = System.nanoTime(); System.nanoTime() - waitingSince < PATIENCE.toNanos(); ) {
            while (batch.hasNext()) {
                waitingSince = System.nanoTime();
                Shot shot = shot(batch.next());
                if (shot != null) {
                    return shot;
                }
            }
            List<TopicPartition> done = ends.entrySet().stream()
                    .filter(end -> consumer.position(end.getKey()) >= end.getValue())
                    .map(Map.Entry::getKey)
                    .toList();
            consumer.pause(done);
            done.forEach(ends::remove);
            if (ends.isEmpty()) {
                return null;
            }
            batch = consumer.poll(Duration.ofMillis(200)).iterator();
        }
        throw new SourceException("the recorded topic gave nothing for a minute, before the end of the range");
    }

    private @Nullable Shot shot(ConsumerRecord<byte[], byte[]> record) {
        if (record.offset() >= limits.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
            return null;
        }
        try {
            String camera = CameraId.of(record.key());
            if (!cameras.isEmpty() && !cameras.contains(camera)) {
                return null;
            }
            FrameHeaders headers = FrameHeaders.read(record.headers());
            return new Shot(
                    camera,
                    Objects.requireNonNullElse(record.value(), new byte[0]),
                    headers.captureNs(),
                    headers.frame(),
                    headers.frameId(),
                    headers.run());
        } catch (IllegalArgumentException e) {
            LoggerFactory.getLogger(RecordedTopic.class)
                    .warn(
                            "offset {} of partition {} is left out: {}",
                            record.offset(),
                            record.partition(),
                            e.getMessage());
            return null;
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
