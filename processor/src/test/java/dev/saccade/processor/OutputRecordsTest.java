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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
        "-400000, , , true",
        "-2, message.timestamp.before.max.ms, 3600000, false",
        "-2, message.timestamp.difference.max.ms, 3600000, false",
        "2, , , false",
        "2, message.timestamp.after.max.ms, 9223372036854775807, false"
    })
    void aTimestampThatItsTopicWouldRefuseOrThatWouldHoldUpRetentionGivesWayToThePresent(
            int hours, String setting, Long value, boolean kept) {
        nowMs = 1_777_645_800_000L;
        long frame = nowMs + Duration.ofHours(hours).toMillis();
        OutputLimits topic = new OutputLimits(
                setting == null ? Map.of() : Map.of("masks", Map.of(setting, value)), 0, new BrokerClock(() -> nowMs));
        assertThat(topic.timestamp("masks", frame)).isEqualTo(kept ? frame : nowMs);
    }

    @ParameterizedTest
    @ValueSource(ints = {-400, 400})
    void timestampsAreJudgedByTheBrokersClockHoweverWrongThisMachinesIs(int days) {
        nowMs = 1_777_645_800_000L;
        BrokerClock clock = new BrokerClock(() -> nowMs + Duration.ofDays(days).toMillis());
        clock.observe(nowMs);
        OutputLimits topic = new OutputLimits(Map.of("masks", Map.of()), 0, clock);
        assertThat(topic.timestamp("masks", nowMs - 25)).isEqualTo(nowMs - 25);
        assertThat(topic.timestamp("masks", 0)).isBetween(nowMs, nowMs + 60_000);
        assertThat(topic.mayExpireEarly("masks", nowMs - 25, Long.MAX_VALUE)).isFalse();
        assertThat(topic.mayExpireEarly("masks", 1, Long.MAX_VALUE)).isTrue();
        assertThat(topic.mayExpireEarly("masks", 1, 1000)).isFalse();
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
