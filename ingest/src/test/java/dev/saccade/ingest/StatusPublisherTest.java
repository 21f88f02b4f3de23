package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.FakeTimeSource;
import dev.saccade.protocol.CameraStatus;
import dev.saccade.protocol.CameraStatus.State;
import dev.saccade.protocol.Json;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class StatusPublisherTest {
    private final FakeTimeSource time = new FakeTimeSource();
    private final MockProducer<byte[], byte[]> producer =
            new MockProducer<>(false, null, new ByteArraySerializer(), new ByteArraySerializer());
    private final StatusPublisher publisher = new StatusPublisher(producer, "status", time);

    private static CameraStatus status(String camera, State state) {
        return new CameraStatus(camera, state, null, 0L, 0);
    }

    private List<String> sent() {
        return producer.history().stream()
                .map(record -> new String(record.key(), UTF_8) + " "
                        + Json.read(record.value(), CameraStatus.class).state().label())
                .toList();
    }

    @Test
    void aStatusIsSentWhenItChangesAsAHeartbeatAndOnceAfterRemoval() {
        publisher.publish(List.of(status("door", State.LIVE), status("yard", State.LIVE)));
        time.sleep(Duration.ofSeconds(3));
        publisher.publish(List.of(status("door", State.LIVE), status("yard", State.FAILED)));
        time.sleep(Duration.ofSeconds(3));
        publisher.publish(List.of(status("door", State.LIVE), status("yard", State.FAILED)));
        publisher.publish(List.of(status("door", State.LIVE)));
        publisher.publish(List.of(status("door", State.LIVE)));
        assertThat(sent()).containsExactly("door live", "yard live", "yard failed", "door live", "yard removed");
    }

    @Test
    void oneThatTheBrokerMissedIsSentAgain() {
        publisher.publish(List.of(status("door", State.FAILED)));
        producer.errorNext(new TimeoutException());
        publisher.publish(List.of(status("door", State.FAILED)));
        assertThat(sent()).containsExactly("door failed", "door failed");
    }
}
