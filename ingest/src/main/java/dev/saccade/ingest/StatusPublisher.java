package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.ingest.source.TimeSource;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the status topic up to date. It never waits for the broker, and a failure here costs no frame. */
final class StatusPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(StatusPublisher.class);

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final TimeSource time;
    /** The producer's thread removes what it could not deliver, so that it is sent again. */
    private final Map<String, Sent> sent = new ConcurrentHashMap<>();

    private final AtomicBoolean warned = new AtomicBoolean();

    private record Sent(CameraStatus status, long nanos) {}

    StatusPublisher(Producer<byte[], byte[]> producer, String topic, TimeSource time) {
        this.producer = producer;
        this.topic = topic;
        this.time = time;
    }

    /** Takes every camera's status, and sends those that are new or due. A camera that is left out was removed. */
    synchronized void publish(List<CameraStatus> statuses) {
        Set<String> removed = new HashSet<>(sent.keySet());
        for (CameraStatus status : statuses) {
            removed.remove(status.camera());
            Sent last = sent.get(status.camera());
            if (last == null || isDue(status, last)) {
                sent.put(status.camera(), new Sent(status, time.nanos()));
                send(status);
            }
        }
        for (String camera : removed) {
            sent.remove(camera);
            send(new CameraStatus(camera, CameraStatus.State.REMOVED, null, null, 0));
        }
    }

    private boolean isDue(CameraStatus status, Sent last) {
        return status.state() != last.status().state()
                || !Objects.equals(status.reason(), last.status().reason())
                || time.nanos() - last.nanos() >= CameraStatus.HEARTBEAT.toNanos();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
    private void send(CameraStatus status) {
        producer.send(
                new ProducerRecord<>(topic, status.camera().getBytes(UTF_8), Json.write(status)), (stored, error) -> {
                    if (error instanceof RetriableException) {
                        sent.remove(status.camera());
                    } else if (error != null && !warned.getAndSet(true)) {
                        LOG.warn("cameras' states cannot be published to {}: {}", topic, error.getMessage());
                    }
                });
    }
}
