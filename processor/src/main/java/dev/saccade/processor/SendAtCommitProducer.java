package dev.saccade.processor;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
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
 */
final class SendAtCommitProducer extends KafkaProducer<byte[], byte[]> {
    /** Records are sent early if they come to more than this, which takes hundreds of frames between two commits. */
    private static final long MAX_HELD_BYTES = 64 << 20;

    private final Queue<Held> held = new ArrayDeque<>();
    private long heldBytes;

    private record Held(ProducerRecord<byte[], byte[]> record, Callback callback) {}

    SendAtCommitProducer(Map<String, Object> settings) {
        super(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
        CompletableFuture<RecordMetadata> result = new CompletableFuture<>();
        held.add(new Held(record, (metadata, error) -> {
            if (callback != null) {
                callback.onCompletion(metadata, error);
            }
            if (error == null) {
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
        for (Held next = held.poll(); next != null; next = held.poll()) {
            try {
                super.send(next.record(), next.callback());
            } catch (KafkaException e) {
                // Kafka Streams tells from the cause whether another processor has taken over, and then does not
                // commit.
                next.callback().onCompletion(null, e.getCause() instanceof KafkaException cause ? cause : e);
            }
        }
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
    public void abortTransaction() {
        held.clear();
        heldBytes = 0;
        super.abortTransaction();
    }
}
