package dev.saccade.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.protocol.FrameHeaders;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishingTest {
    private final FakePacer pacer = new FakePacer();
    private final MockProducer<byte[], byte[]> producer =
            new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer());

    /** Frames 40 ms apart, and then the end or a failure. */
    private static Source frames(int count, boolean failing) {
        AtomicInteger next = new AtomicInteger();
        return () -> {
            if (next.get() == count && failing) {
                throw new SourceException("cut short");
            }
            return next.get() == count ? null : Shot.at("door", new byte[100], 40_000_000L * next.getAndIncrement());
        };
    }

    private Publisher publisher(Window window, long mostFrames) {
        return new Publisher(producer, "frames", window, mostFrames, sent -> {});
    }

    private Window unbounded() {
        return new Window(partition -> null, 1000, Long.MAX_VALUE, pacer);
    }

    private List<String> sent() {
        return producer.history().stream()
                .map(record -> FrameHeaders.read(record.headers()))
                .map(headers -> headers.frame() + (headers.end() ? " end" : ""))
                .toList();
    }

    @Test
    void theLastFrameIsMarkedWhenALimitEndsTheSource() {
        publisher(unbounded(), 2).publish(frames(5, false));
        assertThat(sent()).containsExactly("0", "1 end");
    }

    @Test
    void aFailingSourceLosesNoneOfItsGoodFrames() {
        assertThatThrownBy(() -> publisher(unbounded(), 99).publish(frames(3, true)))
                .hasMessage("cut short");
        assertThat(sent()).containsExactly("0", "1", "2 end");
    }

    @ParameterizedTest
    @CsvSource({"4, 100000", "1000, 400"})
    void aRecordingStaysWithinItsWindowOfTheSlowestReader(int mostFrames, long mostBytes) {
        List<Long> ahead = new ArrayList<>();
        publisher(
                        new Window(
                                partition -> {
                                    long read = pacer.sleepsMs.size();
                                    ahead.add(producer.history().size() - read);
                                    return new Readers.Slowest("sink", read);
                                },
                                mostFrames,
                                mostBytes,
                                pacer),
                        99)
                .publish(frames(20, false));
        assertThat(sent()).hasSize(20);
        assertThat(Collections.max(ahead)).isEqualTo(4);
    }

    @Test
    void aPacedRecordingKeepsItsOwnTime() {
        publisher(unbounded(), 99).publish(new Paced(frames(4, false), pacer));
        assertThat(pacer.sleepsMs).containsExactly(0L, 40L, 40L, 40L);
        assertThat(producer.history())
                .allMatch(record -> FrameHeaders.read(record.headers()).live());
    }

    @Test
    void aDeadCameraIsTriedEverLessOftenUntilItIsBack() {
        AtomicInteger tries = new AtomicInteger();
        Source camera = new Reconnecting("door", () -> frames(tries.incrementAndGet() > 8 ? 1 : 0, true), pacer);
        assertThat(camera.next()).isNotNull();
        assertThat(camera.next()).isNotNull();
        assertThat(pacer.sleepsMs).containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 15_000L, 15_000L, 250L);
    }
}
