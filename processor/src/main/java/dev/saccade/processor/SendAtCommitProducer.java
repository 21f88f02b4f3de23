package dev.saccade.processor;

import dev.saccade.protocol.SteadyClock;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A stream thread's producer, which keeps its records until the thread is about to commit.
 *
 * <p>The broker aborts a transaction that is still open some time after its first record arrived. Between two commits a
 * thread segments frames from all its partitions, and if those were slow enough, they would be aborted and redone for
 * ever. Sent at the end, the records keep a transaction open for milliseconds, however long the frames took. Readers
 * lose nothing, since they see no record before the commit anyway.
 *
 * <p>A record that {@linkplain OutputLimits#mayExpireEarly may expire early} is first sent in a transaction that is
 * aborted. Readers of committed records never see that copy, and its marker keeps the real one from being deleted.
 */
final class SendAtCommitProducer extends KafkaProducer<byte[], byte[]> {
    /** Records are sent early if they come to more than this, which takes hundreds of frames between two commits. */
    private static final long MAX_HELD_BYTES = 64 << 20;

    private final Queue<Held> held = new ArrayDeque<>();
    private final OutputLimits limits;
    /** The partitions on which the open transaction has records. */
    private final Set<TopicPartition> written = new HashSet<>();
    /** When a transaction last ended on each partition, by the {@link SteadyClock}. */
    private final Map<TopicPartition, Long> markerMs = new HashMap<>();

    private long heldBytes;

    private record Held(ProducerRecord<byte[], byte[]> record, Callback callback) {
        TopicPartition partition() {
            return new TopicPartition(
                    record.topic(), Objects.requireNonNullElse(record.partition(), RecordMetadata.UNKNOWN_PARTITION));
        }
    }

    SendAtCommitProducer(Map<String, Object> settings, OutputLimits limits) {
        super(settings, new ByteArraySerializer(), new ByteArraySerializer());
        this.limits = limits;
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        CompletableFuture<RecordMetadata> result = new CompletableFuture<>();
        held.add(new Held(record, (metadata, error) -> {
            if (callback != null) {
                callback.onCompletion(metadata, error);
            }
            if (error == null) {
                if (record.timestamp() != null && metadata.timestamp() != record.timestamp()) {
                    limits.clock().observe(metadata.timestamp());
                }
                result.complete(metadata);
            } else {
                result.completeExceptionally(error);
            }
        }));
        heldBytes += record.value() == null ? 0 : record.value().length;
        if (heldBytes > MAX_HELD_BYTES) {
            sendHeld();
        }
        return result;
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "NullAway"}) // The callback gets the result: metadata, or an error.
    private void sendHeld() {
        heldBytes = 0;
        try {
            if (written.isEmpty()) {
                writeMarkers();
            }
            for (; !held.isEmpty(); held.remove()) {
                Held next = held.element();
                super.send(next.record(), next.callback());
                written.add(next.partition());
            }
        } catch (KafkaException e) {
            // Kafka Streams tells from the cause whether another processor has taken over, and then does not commit.
            while (!held.isEmpty()) {
                held.remove().callback().onCompletion(null, e.getCause() instanceof KafkaException cause ? cause : e);
            }
        }
    }

    /** For a transaction that has sent nothing yet. */
    @SuppressWarnings("FutureReturnValueIgnored") // Whatever fails a copy fails its record too.
    private void writeMarkers() {
        for (Held next : held) {
            if (mayExpireEarly(next) && written.add(next.partition())) {
                // With its old timestamp the copy would expire at once, and take a waiting reader's offset with it.
                ProducerRecord<byte[], byte[]> old = next.record();
                super.send(
                        new ProducerRecord<>(
                                old.topic(),
                                old.partition(),
                                limits.clock().millis(),
                                old.key(),
                                old.value(),
                                old.headers()),
                        null);
            }
        }
        if (!written.isEmpty()) {
            super.flush();
            super.abortTransaction();
            written.clear();
            beginTransaction();
        }
    }

    private boolean mayExpireEarly(Held next) {
        Long timestampMs = next.record().timestamp();
        Long lastMs = markerMs.get(next.partition());
        return timestampMs != null
                && limits.mayExpireEarly(
                        next.record().topic(),
                        timestampMs,
                        lastMs == null ? Long.MAX_VALUE : SteadyClock.millis() - lastMs);
    }

    /** Kafka Streams flushes before every commit, and then looks for the errors that the callbacks were given. */
    @Override
    public void flush() {
        sendHeld();
        super.flush();
    }

    @Override
    public void sendOffsetsToTransaction(Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        if (!held.isEmpty()) {
            throw new IllegalStateException("offsets would be committed without the results of their frames");
        }
        super.sendOffsetsToTransaction(offsets, group);
    }

    @Override
    public void commitTransaction() {
        super.commitTransaction();
        written.forEach(partition -> markerMs.put(partition, SteadyClock.millis()));
        written.clear();
    }

    @Override
    public void abortTransaction() {
        written.clear();
        held.clear();
        heldBytes = 0;
        super.abortTransaction();
    }
}
