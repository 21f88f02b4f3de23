package dev.saccade.ingest;

import dev.saccade.protocol.CameraId;
import dev.saccade.protocol.CameraRecords;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.JsonFrames;
import dev.saccade.protocol.OutputSearch;
import dev.saccade.protocol.Topics;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** The frame numbers that an application gave the records of one partition, as its timings topic still has them. */
final class PublishedNumbers implements AutoCloseable {
    /** A result may come this many records before those of earlier packets, with several cameras' B-frames. */
    private static final long MAX_REORDERED = 2048;

    private final Connection connection;
    private final CameraRecords records;
    private final TopicPartition timings;
    private final String framesTopic;
    /** What a result with no {@code source-topic} header was made from. */
    private final String usualFramesTopic;
    /** By source offset, the numbers that have been read and not yet asked for. */
    private final NavigableMap<Long, Long> readAhead = new TreeMap<>();

    private Iterator<ConsumerRecord<byte[], byte[]>> results = Collections.emptyIterator();
    private boolean readable;
    /** Every frame below this offset has had its result read. */
    private long watermark;

    /** A result's frame. */
    record Numbered(String camera, long sourceOffset, FrameHeaders headers) {}

    /** Gets ready for the frames from {@code firstOffset} on. If there is no such topic to read, it knows none. */
    PublishedNumbers(Connection connection, Topics topics, int partition, long firstOffset) {
        this.connection = connection;
        timings = new TopicPartition(topics.timings(), partition);
        framesTopic = topics.frames();
        usualFramesTopic = new Topics(topics.prefix()).frames();
        records = new CameraRecords(connection, JsonFrames.NONE);
        try (Consumer<byte[], byte[]> consumer =
                connection.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20))) {
            if (consumer.partitionsFor(timings.topic()).size() > partition) {
                consumer.assign(List.of(timings));
                long start = consumer.beginningOffsets(List.of(timings)).getOrDefault(timings, 0L);
                long end = consumer.endOffsets(List.of(timings)).getOrDefault(timings, start);
                long near = OutputSearch.offsetBefore(
                        consumer,
                        timings,
                        start,
                        end,
                        result -> Objects.requireNonNullElse(OutputSearch.inputOffset(result.headers()), 0L)
                                < firstOffset);
                results = records.readAsTheyAre(timings, Math.max(start, near - MAX_REORDERED));
                readable = results.hasNext();
            }
        } catch (AuthorizationException mayNotRead) {
            results = Collections.emptyIterator();
        }
    }

    /** The number of the frame at an offset, if its result is there. Offsets must rise from call to call. */
    @Nullable
    Long numberAt(long offset) {
        readAhead.headMap(offset).clear();
        while (!readAhead.containsKey(offset) && watermark <= offset && results.hasNext()) {
            ConsumerRecord<byte[], byte[]> record = results.next();
            Numbered result = read(record);
            if (result != null) {
                Long pending = HeaderCodec.number(record.headers(), FrameHeaders.PENDING_OFFSET);
                watermark = Math.min(result.sourceOffset(), Objects.requireNonNullElse(pending, Long.MAX_VALUE));
                if (result.sourceOffset() >= offset) {
                    readAhead.put(result.sourceOffset(), result.headers().frame());
                }
            }
        }
        return readAhead.remove(offset);
    }

    /** Reads the results of all frames before an offset, from the oldest. */
    void forEachBefore(long offset, java.util.function.Consumer<Numbered> action) {
        if (!readable) {
            return;
        }
        try (CameraRecords all = new CameraRecords(connection, JsonFrames.NONE)) {
            all.readAsTheyAre(timings, 0).forEachRemaining(record -> {
                Numbered result = read(record);
                if (result != null && result.sourceOffset() < offset) {
                    action.accept(result);
                }
            });
        }
    }

    /** Null for a record that is no result, or is of another topic's frame. */
    private @Nullable Numbered read(ConsumerRecord<byte[], byte[]> record) {
        try {
            FrameHeaders headers = HeaderCodec.read(record.headers());
            Long offset = OutputSearch.inputOffset(record.headers());
            String topic = Objects.requireNonNullElse(
                    HeaderCodec.text(record.headers(), FrameHeaders.SOURCE_TOPIC), usualFramesTopic);
            return offset == null || headers.frame() == null || headers.origin() != null || !topic.equals(framesTopic)
                    ? null
                    : new Numbered(CameraId.of(record.key()), offset, headers);
        } catch (IllegalArgumentException notOurs) {
            return null;
        }
    }

    @Override
    public void close() {
        records.close();
    }
}
