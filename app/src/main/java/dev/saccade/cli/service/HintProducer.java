package dev.saccade.cli.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.HintRecord;
import dev.saccade.protocol.Json;
import dev.saccade.sink.viewer.HintSender;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Publishes the viewer's hints to their topic. */
final class HintProducer implements HintSender {
    /** Less than the page waits for an answer. */
    private static final Duration MAX_BLOCK = Duration.ofSeconds(5);

    private final Supplier<Connection> connection;
    private final String topic;
    private @Nullable Producer<byte[], byte[]> producer;

    /** The connection is asked for only when the first hint is given, so the broker need not be up yet. */
    HintProducer(Supplier<Connection> connection, String topic) {
        this.connection = connection;
        this.topic = topic;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    public void send(String camera, int partition, HintRecord hint, Consumer<String> onFailure) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(topic, partition, camera.getBytes(UTF_8), Json.write(hint));
        record.headers().add(HintRecord.MASK_SEEN, "true".getBytes(UTF_8));
        try {
            producer().send(record, (sent, error) -> {
                if (error != null) {
                    onFailure.accept(String.valueOf(error.getMessage()));
                }
            });
        } catch (KafkaException | ClusterException e) {
            onFailure.accept(String.valueOf(e.getMessage()));
        }
    }

    private synchronized Producer<byte[], byte[]> producer() {
        if (producer == null) {
            producer = connection.get().producer(MAX_BLOCK);
        }
        return producer;
    }

    @Override
    public synchronized void close() {
        if (producer != null) {
            producer.close(Duration.ofSeconds(2));
        }
    }
}
