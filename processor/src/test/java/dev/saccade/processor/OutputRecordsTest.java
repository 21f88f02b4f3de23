package dev.saccade.processor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Trace;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The outputs' headers, timestamps and sizes. */
class OutputRecordsTest extends TopologyFixture {
    @Test
    void everyOutputHasTheFramesOwnHeadersAndTimestampEvenIfTheFrameIsRejected() throws IOException {
        String[] own = {
            "traceparent",
            "00-ab-cd-01",
            "tag",
            "a",
            "tag",
            "b",
            "Content-Type",
            "image/jpeg",
            "huge",
            "x".repeat(20_000),
            "model",
            "theirs"
        };
        send(TOPICS.frames(), "a", image(), own);
        send(
                TOPICS.frames(),
                "a",
                image(),
                Stream.concat(Stream.of(own), Stream.of("frame", "seven")).toArray(String[]::new));
        assertThat(Stream.of(TOPICS.masks(), TOPICS.stats(), TOPICS.timings(), TOPICS.rejects())
                        .flatMap(topic -> read(topic).stream()))
                .hasSize(5)
                .allSatisfy(output -> {
                    assertThat(output.timestamp()).isEqualTo(nowMs - 25);
                    assertThat(HeaderCodec.read(output.headers()).others())
                            .map(header -> header.name() + "=" + new String(header.value(), UTF_8))
                            .containsExactly("traceparent=00-ab-cd-01", "tag=a", "tag=b");
                    assertThat(output.headers().lastHeader("Content-Type")).isNull();
                    assertThat(output.headers().headers("model")).hasSize(1);
                });
    }

    @ParameterizedTest
    @CsvSource({
        "-100, , , true",
        "-200, , , false",
        "-200, segment.ms, 999999999999, true",
        "-200, retention.ms, -1, true",
        "-2, message.timestamp.before.max.ms, 3600000, false",
        "2, , , false",
        "2, message.timestamp.after.max.ms, 99999999, true"
    })
    void aTimestampThatItsTopicWouldRefuseOrDeleteAtOnceGivesWayToThePresent(
            int hours, String setting, Long value, boolean kept) {
        long now = 1_777_645_800_000L;
        long frame = now + Duration.ofHours(hours).toMillis();
        OutputLimits topic = new OutputLimits(
                setting == null ? Map.of() : Map.of("masks", Map.of(setting, value)), 0, (partition, age) -> true);
        assertThat(topic.timestamp(new TopicPartition("masks", 0), frame, now)).isEqualTo(kept ? frame : now);
    }

    @Test
    void anOutputTooLargeForItsTopicIsCountedAndTheStreamGoesOn() throws IOException {
        limits.put(TOPICS.confidence(), Map.of("max.message.bytes", 1500L));
        send(TOPICS.frames(), "a", image());
        limits.put(TOPICS.masks(), Map.of("max.message.bytes", 1500L));
        send(TOPICS.frames(), "a", image());
        limits.clear();
        send(TOPICS.frames(), "a", image());
        assertThat(read(TOPICS.timings()))
                .map(record -> Json.read(record.value(), Timings.class).status() + " "
                        + HeaderCodec.text(record.headers(), Trace.EXTRAS))
                .containsExactly("SEGMENTED stats,trace", "REJECTED null", "SEGMENTED stats,confidence,trace");
        assertThat(read(TOPICS.rejects(), Reject.class))
                .singleElement()
                .matches(reject -> reject.reason().contains("saccade.masks")
                        && reject.reason().contains("max.message.bytes"));
        assertThat(losses.count(Losses.Cause.TOO_LARGE)).isEqualTo(2);
    }
}
