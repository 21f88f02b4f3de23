package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.FrameHeaders;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends one source's frames to the topic, on the calling thread. */
final class Publisher {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
    /** A live frame is dropped, not queued, while this many wait for the broker. */
    private static final int MOST_IN_FLIGHT = 16;

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final Window window;
    private final long mostFrames;
    private final Consumer<RecordMetadata> published;
    private final String run = UUID.randomUUID().toString();
    private final Map<String, Long> counts = new HashMap<>();
    /** A recording's latest frame of each camera, held until it is known whether it is the last. */
    private final Map<String, Shot> held = new LinkedHashMap<>();

    private final Deque<Future<RecordMetadata>> inFlight = new ArrayDeque<>();
    private boolean dropping;

    Publisher(
            Producer<byte[], byte[]> producer,
            String topic,
            Window window,
            long mostFrames,
            Consumer<RecordMetadata> published) {
        this.producer = producer;
        this.topic = topic;
        this.window = window;
        this.mostFrames = mostFrames;
        this.published = published;
    }

    /** What the {@code run} header of this publisher's frames starts with. */
    String run() {
        return run;
    }

    /** Returns at the source's end, after the most frames allowed, or when the thread is interrupted. */
    void publish(Source source) {
        try {
            for (long taken = 1; taken <= mostFrames && !Thread.currentThread().isInterrupted(); taken++) {
                Shot shot = source.next();
                if (shot == null) {
                    break;
                } else if (source.isLive()) {
                    sendLive(shot, taken == mostFrames || taken == source.expectedFrames());
                } else {
                    Shot before = held.put(shot.camera(), shot);
                    if (before != null) {
                        sendRecorded(before, !before.run().equals(shot.run()));
                    }
                }
            }
        } catch (SourceException e) {
            finish();
            throw e;
        }
        finish();
    }

    private void finish() {
        if (!Thread.currentThread().isInterrupted()) {
            held.values().forEach(shot -> sendRecorded(shot, true));
            inFlight.forEach(this::settle);
        }
    }

    private void sendRecorded(Shot shot, boolean last) {
        window.awaitRoom();
        RecordMetadata sent = await(producer.send(record(shot, false, last)));
        window.add(sent.partition(), sent.offset(), shot.image().length);
    }

    private void sendLive(Shot shot, boolean last) {
        while (!inFlight.isEmpty() && (last || inFlight.element().isDone())) {
            settle(inFlight.remove());
        }
        ProducerRecord<byte[], byte[]> record = record(shot, true, last);
        boolean full = inFlight.size() >= MOST_IN_FLIGHT;
        if (full && !dropping) {
            LOG.warn("camera {}: the broker is not keeping up, so frames are being dropped", shot.camera());
        }
        dropping = full || (dropping && !inFlight.isEmpty());
        if (!full) {
            inFlight.add(producer.send(record));
        }
    }

    /** A live camera outlasts a broker that is away; any other failure would only repeat. */
    private void settle(Future<RecordMetadata> answer) {
        try {
            await(answer);
        } catch (ClusterException e) {
            if (e.getCause() == null || !(e.getCause().getCause() instanceof RetriableException)) {
                throw e;
            }
            LOG.debug("a live frame was dropped", e);
        }
    }

    private RecordMetadata await(Future<RecordMetadata> answer) {
        try {
            RecordMetadata sent = ClusterException.await(answer, "publish a frame to " + topic);
            published.accept(sent);
            return sent;
        } catch (ClusterException e) {
            if (e.getCause() != null && e.getCause().getCause() instanceof RecordTooLargeException) {
                throw new ClusterException(
                        "a frame is too large for " + topic
                                + "; raise max.message.bytes on that topic, and max.request.size if your Kafka settings give one",
                        e);
            }
            throw e;
        }
    }

    private ProducerRecord<byte[], byte[]> record(Shot shot, boolean live, boolean last) {
        long count = counts.merge(shot.camera(), 1L, Long::sum) - 1;
        // A replayed run keeps its bounds, under an id of the replay's own.
        String runId = shot.run().isEmpty()
                ? run
                : run + "-" + Integer.toHexString(shot.run().hashCode());
        FrameHeaders headers = new FrameHeaders(
                Objects.requireNonNullElse(shot.frame(), count), runId, shot.captureNs(), live, shot.frameId(), last);
        return new ProducerRecord<>(topic, null, shot.camera().getBytes(UTF_8), shot.image(), headers.write());
    }
}
