package dev.saccade.sink;

import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import dev.saccade.protocol.Trace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Turns a timings record into a {@link Result}, with the records of the other topics that belong to it. */
final class Gatherer implements AutoCloseable {
    private static final long CLASSES_GRACE_NANOS = Duration.ofSeconds(5).toNanos();

    private final Connection connection;
    private final Admin admin;
    private final Topics topics;
    private final String topicId;
    private final Map<TopicPartition, Follower> followers = new HashMap<>();
    private final Consumer<byte[], byte[]> classes;
    private final Map<String, Optional<ClassList>> classesByModel = new HashMap<>();

    Gatherer(Connection connection, Admin admin, Topics topics) {
        this.connection = connection;
        this.admin = admin;
        this.topics = topics;
        TopicDescription frames = TopicLayout.describe(admin, topics.frames());
        topicId = frames.topicId().toString();
        classes = connection.consumer(Map.of());
        classes.assign(frames.partitions().stream()
                .map(info -> new TopicPartition(topics.classes(), info.partition()))
                .toList());
    }

    Result gather(ConsumerRecord<byte[], byte[]> record, Timings timings, FrameHeaders headers) {
        int partition = record.partition();
        long offset = timings.sourceOffset();
        byte[] mask = null;
        String reason = null;
        if (timings.status() == Timings.Status.SEGMENTED) {
            mask = follower(topics.masks(), partition)
                    .outputFor(offset, record.timestamp())
                    .orElse(null);
        } else if (timings.status() == Timings.Status.REJECTED) {
            reason = follower(topics.rejects(), partition)
                    .outputFor(offset, record.timestamp())
                    .map(json -> Json.read(json, Reject.class).reason())
                    .orElse(null);
        }
        ClassList list = mask == null
                ? null
                : classesOf(String.valueOf(FrameHeaders.text(record.headers(), FrameHeaders.MODEL)))
                        .orElse(null);
        List<String> extras = List.of(Objects.toString(FrameHeaders.text(record.headers(), Trace.EXTRAS), "")
                .split(",", -1));
        Function<String, Supplier<Optional<byte[]>>> extra =
                topic -> once(() -> extras.contains(topic.substring(topic.lastIndexOf('.') + 1))
                        ? follower(topic, partition).outputFor(offset, record.timestamp())
                        : Optional.empty());
        return new Result(
                timings,
                record.value(),
                headers,
                record.timestamp(),
                topicId,
                mask,
                once(() -> follower(topics.frames(), partition)
                        .at(offset)
                        .map(file -> ImageCodec.toEightBitPng(file, bitDepth(record)))),
                extra.apply(topics.confidence()),
                extra.apply(topics.trace()),
                list,
                reason);
    }

    /** The depth at which the processor read a 16-bit frame. Results that lack the header were read at 16 bits. */
    private static BitDepth bitDepth(ConsumerRecord<byte[], byte[]> record) {
        Long bits = FrameHeaders.number(record.headers(), FrameHeaders.BIT_DEPTH);
        return new BitDepth(bits != null && BitDepth.isValid(bits) ? bits.intValue() : BitDepth.MAX_BITS);
    }

    /** Several outputs may ask, and a follower only moves forward. */
    private static <T> Supplier<T> once(Supplier<T> fetch) {
        List<T> fetched = new ArrayList<>(1);
        return () -> {
            if (fetched.isEmpty()) {
                fetched.add(fetch.get());
            }
            return fetched.get(0);
        };
    }

    private Follower follower(String topic, int partition) {
        return followers.computeIfAbsent(
                new TopicPartition(topic, partition), key -> new Follower(connection, admin, key));
    }

    private Optional<ClassList> classesOf(String model) {
        for (long since = System.nanoTime();
                !classesByModel.containsKey(model) && System.nanoTime() - since < CLASSES_GRACE_NANOS; ) {
            for (ConsumerRecord<byte[], byte[]> record : classes.poll(Duration.ofMillis(50))) {
                if (record.value() != null) {
                    ClassList list = Json.read(record.value(), ClassList.class);
                    classesByModel.put(list.model(), Optional.of(list));
                }
            }
        }
        return classesByModel.computeIfAbsent(model, missing -> Optional.empty());
    }

    @Override
    public void close() {
        followers.values().forEach(Follower::close);
        classes.close();
    }
}
