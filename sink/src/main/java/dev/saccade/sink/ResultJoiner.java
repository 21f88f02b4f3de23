package dev.saccade.sink;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import dev.saccade.protocol.Trace;
import dev.saccade.sink.output.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a timings record into a {@link Result}, with the records of the other topics that belong to it. */
final class ResultJoiner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResultJoiner.class);
    /** The classes are committed with a camera's first mask, but may become visible a moment after it. */
    private static final long CLASSES_GRACE_NANOS = Duration.ofSeconds(5).toNanos();
    /** Room for four partitions of the largest frames, or over a hundred of usual ones. */
    private static final long MAX_BUFFERED_BYTES = 256L << 20;

    private final Connection connection;
    private final Offsets offsets;
    private final Losses losses;
    private final Topics topics;
    private final String topicId;
    /** From the least recently used to the most. */
    private final Map<TopicPartition, PartitionCursor> cursors = new LinkedHashMap<>(16, 0.75f, true);

    private final Consumer<byte[], byte[]> classes;
    private final Map<String, Optional<ClassList>> classesByModel = new HashMap<>();

    ResultJoiner(Connection connection, Admin admin, Topics topics, Losses losses) {
        this.connection = connection;
        this.losses = losses;
        offsets = new Offsets(admin);
        this.topics = topics;
        TopicDescription frames = TopicLayout.describe(admin, topics.frames());
        topicId = frames.topicId().toString();
        classes = connection.consumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
        classes.assign(frames.partitions().stream()
                .map(info -> new TopicPartition(topics.classes(), info.partition()))
                .toList());
    }

    Result join(ConsumerRecord<byte[], byte[]> record, Timings timings, FrameHeaders headers) {
        closeCursorsOverLimit();
        int partition = record.partition();
        long offset = timings.sourceOffset();
        byte[] mask = null;
        String reason = null;
        if (timings.status() == Timings.Status.SEGMENTED) {
            mask = cursor(topics.masks(), partition)
                    .outputFor(offset, record.timestamp())
                    .orElse(null);
            if (mask == null) {
                losses.add(Losses.Cause.EXPIRED, describe(timings) + ": retention deleted its mask before it was read");
            }
        } else if (timings.status() == Timings.Status.REJECTED) {
            reason = cursor(topics.rejects(), partition)
                    .outputFor(offset, record.timestamp())
                    .flatMap(json -> read(json, Reject.class))
                    .map(Reject::reason)
                    .orElse(null);
        }
        ClassList list = mask == null
                ? null
                : classesOf(String.valueOf(HeaderCodec.text(record.headers(), FrameHeaders.MODEL)))
                        .orElse(null);
        List<String> extras = List.of(Objects.toString(HeaderCodec.text(record.headers(), Trace.EXTRAS), "")
                .split(",", -1));
        Function<String, Supplier<Optional<byte[]>>> extra =
                topic -> once(() -> extras.contains(topic.substring(topic.lastIndexOf('.') + 1))
                        ? cursor(topic, partition).outputFor(offset, record.timestamp())
                        : Optional.empty());
        return new Result(
                timings,
                record.value(),
                headers,
                record.timestamp(),
                topicId,
                mask,
                once(() -> image(record, timings)),
                extra.apply(topics.confidence()),
                extra.apply(topics.trace()),
                list,
                reason);
    }

    private Optional<byte[]> image(ConsumerRecord<byte[], byte[]> record, Timings timings) {
        Optional<byte[]> file = cursor(topics.frames(), record.partition()).at(timings.sourceOffset());
        if (file.isEmpty()) {
            losses.add(
                    Losses.Cause.IMAGE_EXPIRED,
                    describe(timings) + ": retention deleted its image, so it has a mask but no overlay");
        }
        return file.map(bytes -> ImageCodec.toEightBitPng(bytes, bitDepth(record)));
    }

    private static String describe(Timings timings) {
        return "camera " + timings.camera() + ", frame " + timings.frame();
    }

    /** Any program may publish to these topics, and one bad record must not stop the sink. */
    private static <T> Optional<T> read(byte[] json, Class<T> type) {
        try {
            return Optional.of(Json.read(json, type));
        } catch (IllegalArgumentException e) {
            LOG.warn("a record is passed over: {}", e.getMessage());
            return Optional.empty();
        }
    }

    /** The depth at which the processor read a 16-bit frame. Results that lack the header were read at 16 bits. */
    private static BitDepth bitDepth(ConsumerRecord<byte[], byte[]> record) {
        Long bits = HeaderCodec.number(record.headers(), FrameHeaders.BIT_DEPTH);
        return new BitDepth(bits != null && BitDepth.isValid(bits) ? bits.intValue() : BitDepth.MAX_BITS);
    }

    /** Several outputs may ask, and a cursor only moves forward. */
    private static <T> Supplier<T> once(Supplier<T> fetch) {
        List<T> fetched = new ArrayList<>(1);
        return () -> {
            if (fetched.isEmpty()) {
                fetched.add(fetch.get());
            }
            return fetched.get(0);
        };
    }

    /**
     * With many partitions of large frames, the cursors used longest ago give way, and are opened again when needed.
     */
    private void closeCursorsOverLimit() {
        long bytes = cursors.values().stream()
                .mapToLong(PartitionCursor::bufferedBytes)
                .sum();
        for (Iterator<PartitionCursor> oldestFirst = cursors.values().iterator(); bytes > MAX_BUFFERED_BYTES; ) {
            PartitionCursor cursor = oldestFirst.next();
            bytes -= cursor.bufferedBytes();
            cursor.close();
            oldestFirst.remove();
        }
    }

    private PartitionCursor cursor(String topic, int partition) {
        return cursors.computeIfAbsent(
                new TopicPartition(topic, partition), key -> new PartitionCursor(connection, offsets, key));
    }

    private Optional<ClassList> classesOf(String model) {
        for (long since = System.nanoTime();
                !classesByModel.containsKey(model) && System.nanoTime() - since < CLASSES_GRACE_NANOS; ) {
            for (ConsumerRecord<byte[], byte[]> record : classes.poll(Duration.ofMillis(50))) {
                if (record.value() != null) {
                    read(record.value(), ClassList.class)
                            .ifPresent(list -> classesByModel.put(list.model(), Optional.of(list)));
                }
            }
        }
        return classesByModel.computeIfAbsent(model, missing -> Optional.empty());
    }

    @Override
    public void close() {
        cursors.values().forEach(PartitionCursor::close);
        classes.close();
    }
}
