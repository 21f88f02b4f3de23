package dev.saccade.ingest;

import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Topics;
import dev.saccade.protocol.VideoRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A range of a frames topic, read with no consumer group, so that nothing on its cluster changes. Video that
 * the range starts in the middle of is given from its key frame, with the earlier packets marked for decoding alone. Each frame keeps
 * its number, run and headers, and names the record that it came from. */
public final class RecordedTopicSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(RecordedTopicSource.class);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Consumer<byte[], byte[]> consumer;
    private final Set<String> cameras;
    private final Losses losses;
    /** The partitions that are not finished, and the offset at which each stops. */
    private final Map<TopicPartition, Long> ends;

    private Iterator<ConsumerRecord<byte[], byte[]>> batch = Collections.emptyIterator();
    private final Map<TopicPartition, Long> limits;

    private final Map<TopicPartition, Long> oldest;
    private final CameraRecords earlierRecords;
    private final JsonFrames json;
    /** By partition. */
    private final Map<Integer, OriginalNumbers> numbers = new HashMap<>();

    /** The cameras that have had a video packet. */
    private final Set<String> videoCameras = new HashSet<>();
    /** Packets from before the range, which {@link #afterLeadIn} needs for decoding. */
    private Iterator<ConsumerRecord<byte[], byte[]>> leadIn = Collections.emptyIterator();

    private @Nullable SourceFrame afterLeadIn;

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

    /** Fixes the range's end at what the topic holds now. What retention deletes from it later is counted as lost. */
    public RecordedTopicSource(Connection connection, Topics topics, JsonFrames json, Range range, Losses losses) {
        String topic = topics.frames();
        this.json = json;
        this.losses = losses;
        cameras = range.cameras();
        consumer = connection.consumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none"));
        List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
        if (partitions.isEmpty()) {
            consumer.close();
            throw new SourceException(
                    "there is no topic " + topic + " at " + connection + "; --prefix or --frames-topic names another");
        }
        consumer.assign(partitions);
        ends = new HashMap<>(consumer.endOffsets(partitions));
        Map<TopicPartition, Long> starts = new HashMap<>(consumer.beginningOffsets(partitions));
        oldest = Map.copyOf(starts);
        if (range.from() != null) {
            offsetsAt(range.from()).forEach((partition, offset) -> starts.merge(partition, offset, Math::max));
        }
        oldest.forEach((partition, first) -> {
            boolean startsThere = first.equals(starts.get(partition))
                    && (range.fromOffset() == null ? range.from() != null : range.fromOffset() < first);
            if (first > 0 && startsThere) {
                LOG.warn(
                        "partition {} of {} starts at offset {}: retention has deleted any earlier frames of the range",
                        partition.partition(),
                        topic,
                        first);
            }
        });
        if (range.to() != null) {
            ends.putAll(offsetsAt(range.to()));
        }
        ends.replaceAll((partition, end) -> Math.min(end, Objects.requireNonNullElse(range.toOffset(), end)));
        starts.forEach((partition, start) -> {
            long first = Math.max(start, Objects.requireNonNullElse(range.fromOffset(), start));
            consumer.seek(partition, first);
            numbers.put(
                    partition.partition(), new OriginalNumbers(connection, topics, json, partition.partition(), first));
        });
        limits = Map.copyOf(ends);
        earlierRecords = new CameraRecords(connection, json);
    }

    /** How many partitions the topic has. */
    public int partitions() {
        return limits.size();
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
    public @Nullable SourceFrame next() {
        while (leadIn.hasNext()) {
            SourceFrame frame = toFrame(leadIn.next(), false);
            VideoPacket packet = frame == null ? null : frame.packet();
            if (frame != null && packet != null) {
                return frame.withPacket(packet.asDecodeOnly());
            }
        }
        leadIn = Collections.emptyIterator();
        SourceFrame first = afterLeadIn;
        afterLeadIn = null;
        return first == null ? nextInRange() : first;
    }

    private @Nullable SourceFrame nextInRange() {
        for (long waitingSince = System.nanoTime(); System.nanoTime() - waitingSince < PATIENCE.toNanos(); ) {
            while (batch.hasNext()) {
                waitingSince = System.nanoTime();
                ConsumerRecord<byte[], byte[]> record = json.unwrap(batch.next());
                SourceFrame frame = toFrame(record, true);
                if (frame != null && frame.packet() != null && videoCameras.add(frame.camera())) {
                    long start = oldest.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L);
                    leadIn = ReplayLeadIn.before(earlierRecords, record, frame.camera(), start);
                    afterLeadIn = frame;
                    return next();
                } else if (frame != null) {
                    return frame;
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
            batch = poll();
        }
        throw new SourceException("the recorded topic gave nothing for a minute, before the end of the range");
    }

    private Iterator<ConsumerRecord<byte[], byte[]>> poll() {
        try {
            return consumer.poll(Duration.ofMillis(200)).iterator();
        } catch (OffsetOutOfRangeException e) {
            for (ExpiredOffsets gap : ExpiredOffsets.skip(consumer, e)) {
                long end = Math.min(gap.end(), limits.getOrDefault(gap.partition(), 0L));
                if (end > gap.first()) {
                    losses.expired(
                            end - gap.first(),
                            "retention deleted " + new ExpiredOffsets(gap.partition(), gap.first(), end)
                                    + " before the replay reached them");
                }
            }
            return Collections.emptyIterator();
        }
    }

    private @Nullable SourceFrame toFrame(ConsumerRecord<byte[], byte[]> record, boolean inRange) {
        if (record.offset() >= limits.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
            return null;
        }
        OriginalNumbers numbering = Objects.requireNonNull(numbers.get(record.partition()));
        String camera = null;
        try {
            camera = CameraId.of(record.key());
            if (!cameras.isEmpty() && !cameras.contains(camera)) {
                return null;
            }
            FrameHeaders headers = HeaderCodec.read(record.headers());
            VideoPacket packet =
                    VideoRecords.read(record.headers(), record.value()).orElse(null);
            return new SourceFrame(
                    camera,
                    Objects.requireNonNullElse(record.value(), new byte[0]),
                    headers.captureNs(),
                    inRange ? numbering.numberOf(record.offset(), camera, headers, packet != null) : headers.frame(),
                    headers.frameId(),
                    headers.run(),
                    packet,
                    headers.captureNs(),
                    // A copy of a copy still names the first record.
                    Objects.requireNonNullElse(
                            headers.origin(),
                            new FrameHeaders.Origin(
                                    "", record.topic(), record.partition(), record.offset(), record.timestamp())),
                    headers.others());
        } catch (IllegalArgumentException e) {
            LOG.warn("offset {} of partition {} is left out: {}", record.offset(), record.partition(), e.getMessage());
            if (camera != null && inRange) {
                numbering.skip(record.offset(), camera);
            }
            return null;
        }
    }

    @Override
    public void close() {
        numbers.values().forEach(OriginalNumbers::close);
        earlierRecords.close();
        consumer.close();
    }
}
