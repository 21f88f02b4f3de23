package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.media.video.Orientation;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

class RecordsTest {
    @Test
    void aVideoPacketComesBackFromItsHeaders() {
        StreamFormat format =
                new StreamFormat(new Orientation(270, true), 1.5, new StreamFormat.Colour(9, 16, 9, true), 2);
        VideoPacket packet = new VideoPacket(VideoCodec.H265, new byte[] {0, 0, 1, 2}, true, 7L, true, format);
        Headers headers = new RecordHeaders();
        VideoRecords.write(packet, headers);
        assertThat(VideoRecords.read(headers, packet.data())).contains(packet);
        assertThat(VideoRecords.read(headers, new byte[] {(byte) 0xFF, (byte) 0xD8}))
                .isEmpty();
        HeaderCodec.put(headers, "pixel-aspect", " 4:3");
        assertThat(VideoRecords.read(headers, packet.data())
                        .orElseThrow()
                        .format()
                        .pixelAspect())
                .isEqualTo(4.0 / 3);
    }

    @Test
    void aWrongVideoHeaderIsNamed() {
        Map.of(
                        "codec",
                        "vp9",
                        "rotation",
                        "45",
                        "pixel-aspect",
                        "4:0",
                        "colour",
                        "red",
                        "reorder-depth",
                        "17",
                        "sequence",
                        "-1")
                .forEach((name, value) -> {
                    Headers headers = new RecordHeaders();
                    HeaderCodec.put(headers, "codec", "H264");
                    HeaderCodec.put(headers, "key-frame", true);
                    HeaderCodec.put(headers, name, value);
                    assertThatThrownBy(() -> VideoRecords.read(headers, new byte[1]))
                            .hasMessageContaining(name);
                    assertThat(VideoRecords.readIfValid(headers, new byte[1])).isEmpty();
                });
    }

    @Test
    void headersReadBackAsWritten() {
        FrameHeaders headers = new FrameHeaders(7L, "run", 1_700_000_000_123_456_789L, true, "Kamera_ü", true);
        assertThat(HeaderCodec.read(HeaderCodec.write(headers))).isEqualTo(headers);
        assertThat(HeaderCodec.read(new RecordHeaders())).isEqualTo(FrameHeaders.NONE);
    }

    @Property(tries = 300, seed = "13")
    void anyHeaderIsReadOrRefusedByName(
            @ForAll @IntRange(max = 5) int which, @ForAll @net.jqwik.api.constraints.Size(max = 300) byte[] value) {
        String name =
                List.of("frame", "run", "capture-ns", "live", "frame-id", "end").get(which);
        try {
            FrameHeaders read = HeaderCodec.read(new RecordHeaders().add(name, value));
            assertThat(Objects.requireNonNullElse(read.frame(), 0L)).isNotNegative();
            assertThat(HeaderCodec.read(HeaderCodec.write(read))).isEqualTo(read);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageContaining("the " + name + " header");
        }
    }

    @Test
    void aKeyIsACameraOrIsRefused() {
        assertThat(CameraId.of(null)).isEqualTo("unnamed");
        assertThatThrownBy(() -> CameraId.of(new byte[] {(byte) 0xFF})).hasMessageContaining("UTF-8");
        assertThatThrownBy(() -> CameraId.of(new byte[257])).hasMessageContaining("256");
    }

    @Test
    void timingsHaveTheDocumentedForm() {
        String json =
                "{\"camera\":\"door\",\"frame\":3,\"status\":\"skipped\",\"source_partition\":1,\"source_offset\":9,\"budget\":\"20%\",\"budget_ms\":null,"
                        + "\"total_ms\":1.5,\"video_decode_ms\":0.5,\"latency_ms\":2.0,\"observed\":0.2,\"samples\":4,\"polish_steps\":2,\"stages_ms\":{\"model\":1.0}}";
        assertThat(Json.write(Json.read(
                        json.replace("{\"camera", "{\"later\":1,\"camera").getBytes(UTF_8), Timings.class)))
                .asString(UTF_8)
                .isEqualTo(json);
    }

    @Test
    void aConnectionNeverPrintsItsSettings() {
        assertThat(new Connection("kafka:9092", Map.of("ssl.key.password", "secret")))
                .hasToString("kafka:9092");
    }

    @Test
    void aTraceWithoutFineLooksHasNone() {
        byte[] stored = "{\"looks\":[[0,0,1,1]],\"confidence\":\"\",\"age\":\"\",\"hints\":[]}".getBytes(UTF_8);
        Trace trace = Json.read(stored, Trace.class);
        assertThat(trace.looks()).hasSize(1);
        assertThat(trace.fineLooks()).isEmpty();
    }
}
