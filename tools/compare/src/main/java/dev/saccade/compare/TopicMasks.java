package dev.saccade.compare;

import dev.saccade.media.video.SeekingDecoder;
import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.OutputSearch;
import dev.saccade.protocol.TopicMetadata;
import dev.saccade.protocol.Topics;
import dev.saccade.sink.output.StillImages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The masks on one prefix's topics. It reads with no consumer group, so nothing on the cluster changes. */
public final class TopicMasks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicMasks.class);
    /** Up to this many records ahead, reading on to a mask is cheaper than seeking to it. */
    private static final int MAX_READ_PAST = 64;

    private final Connection connection;
    private final Topics topics;
    private final List<TopicPartition> partitions;
    private final CameraRecords records;
    private final Map<String, String> topicIds = new HashMap<>();
    private final Map<String, ClassList> classesByModel = new HashMap<>();

    private Iterator<ConsumerRecord<byte[], byte[]>> ahead = Collections.emptyIterator();
    private @Nullable ConsumerRecord<byte[], byte[]> lastRead;

    /** Refuses a prefix that has no masks topic. The admin client stays the caller's. */
    public TopicMasks(Connection connection, Admin admin, Topics topics) {
        this.connection = connection;
        this.topics = topics;
        ClusterException.await(admin.listTopics().listings(), "list the topics")
                .forEach(topic -> topicIds.put(topic.name(), topic.topicId().toString()));
        if (!topicIds.containsKey(topics.masks())) {
            throw new IllegalArgumentException("there is no folder " + topics.prefix() + ", and no topic "
                    + topics.masks() + " that this account may see at " + connection);
        }
        partitions = TopicMetadata.partitions(admin, topics.masks());
        records = new CameraRecords(connection, JsonFrames.NONE);
        for (TopicPartition partition : TopicMetadata.partitions(admin, topics.classes())) {
            records.readAsTheyAre(partition, 0).forEachRemaining(record -> {
                try {
                    ClassList classes = Json.read(record.value(), ClassList.class);
                    classesByModel.put(classes.model(), classes);
                } catch (IllegalArgumentException e) {
                    LOG.debug("a class list is passed over", e);
                }
            });
        }
    }

    /** Reads the whole topic once. Each partition's masks are in the order of their publishing. */
    public List<StoredMask> list() {
        List<StoredMask> all = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            records.readAsTheyAre(partition, 0).forEachRemaining(record -> {
                try {
                    all.add(describe(record, partition));
                } catch (IllegalArgumentException e) {
                    LOG.warn("offset {} of {} is passed over: {}", record.offset(), partition, e.getMessage());
                }
            });
        }
        return all;
    }

    private StoredMask describe(ConsumerRecord<byte[], byte[]> record, TopicPartition partition) {
        FrameHeaders headers = HeaderCodec.read(record.headers());
        Long sourcePartition = HeaderCodec.number(record.headers(), FrameHeaders.SOURCE_PARTITION);
        Long sourceOffset = HeaderCodec.number(record.headers(), FrameHeaders.SOURCE_OFFSET);
        if (headers.frame() == null || sourcePartition == null || sourceOffset == null) {
            throw new IllegalArgumentException("its headers name no frame");
        }
        String sourceTopic = Objects.requireNonNullElse(
                HeaderCodec.text(record.headers(), FrameHeaders.SOURCE_TOPIC), topics.frames());
        long offset = record.offset();
        return new StoredMask(
                CameraId.of(record.key()).intern(),
                headers.frame(),
                topicIds.getOrDefault(sourceTopic, sourceTopic.intern()),
                sourcePartition.intValue(),
                sourceOffset,
                headers.origin() != null,
                headers.captureNs(),
                headers.other(FrameHeaders.FILE),
                classesByModel.get(HeaderCodec.text(record.headers(), FrameHeaders.MODEL)),
                () -> maskAt(partition, offset).map(ConsumerRecord::value),
                () -> maskAt(partition, offset).flatMap(this::pictureOf));
    }

    private Optional<ConsumerRecord<byte[], byte[]>> maskAt(TopicPartition partition, long offset) {
        ConsumerRecord<byte[], byte[]> last = lastRead;
        if (last == null
                || last.partition() != partition.partition()
                || offset < last.offset()
                || offset - last.offset() > MAX_READ_PAST) {
            ahead = records.readAsTheyAre(partition, offset);
            last = null;
        }
        while ((last == null || last.offset() < offset) && ahead.hasNext()) {
            last = ahead.next();
        }
        lastRead = last;
        return Optional.ofNullable(last).filter(record -> record.offset() == offset && record.value() != null);
    }

    /** Nothing if retention has deleted the frame, or this account may not read it. */
    private Optional<byte[]> pictureOf(ConsumerRecord<byte[], byte[]> mask) {
        Headers headers = mask.headers();
        boolean copied = headers.lastHeader(FrameHeaders.COPY_OFFSET) != null;
        String source = HeaderCodec.text(headers, FrameHeaders.SOURCE_TOPIC);
        TopicPartition partition =
                new TopicPartition(copied || source == null ? topics.frames() : source, mask.partition());
        long offset = Objects.requireNonNull(OutputSearch.inputOffset(headers));
        Long keyOffset = HeaderCodec.number(headers, FrameHeaders.KEY_OFFSET);
        try (CameraRecords frames = new CameraRecords(connection, JsonFrames.NONE)) {
            if (keyOffset == null) {
                Iterator<ConsumerRecord<byte[], byte[]>> from = frames.readAsTheyAre(partition, offset);
                return Optional.ofNullable(from.hasNext() ? from.next() : null)
                        .filter(frame -> frame.offset() == offset)
                        .map(frame ->
                                JsonFrames.imageIn(frame.value(), HeaderCodec.text(headers, JsonFrames.IMAGE_POINTER)))
                        .flatMap(file ->
                                FramePictures.ofFile(file, Objects.requireNonNull(StillImages.sizeOf(mask.value()))));
            }
            long last = Objects.requireNonNullElse(HeaderCodec.number(headers, FrameHeaders.DECODED_OFFSET), offset);
            return FramePictures.ofPacket(
                    new SeekingDecoder.Request(offset, keyOffset, last),
                    frames.read(partition, CameraId.of(mask.key()), keyOffset, last));
        } catch (KafkaException e) {
            LOG.debug("a frame is shown without its picture", e);
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        records.close();
    }
}
