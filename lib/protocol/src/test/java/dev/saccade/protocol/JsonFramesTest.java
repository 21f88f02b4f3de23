package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFramesTest {
    private static final JsonFrames FORMAT = new JsonFrames("/payload/image", "/camera", "/at");
    private static final byte[] IMAGE = {(byte) 0xFF, (byte) 0xD8, (byte) 0xFF, (byte) 0xFB, 1};

    private static ConsumerRecord<byte[], byte[]> record(String value) {
        return new ConsumerRecord<>("theirs", 1, 8, null, value.getBytes(UTF_8));
    }

    private static String document(String image) {
        return "{\"camera\": 7, \"at\": 1777645800.25, \"payload\": {\"image\": \"" + image + "\"}}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"/9j/+wE=", "data:image/jpeg;base64,/9j/+wE=", "/9j/\\r\\n+wE=\\n", "_9j_-wE"})
    void anImageIsFoundInAnyUsualBase64(String image) {
        for (String start : List.of("", "\uFEFF\n ", "\0\0\0\0\1")) {
            ConsumerRecord<byte[], byte[]> wrapped = record(start + document(image));
            ConsumerRecord<byte[], byte[]> frame = FORMAT.unwrap(wrapped);
            assertThat(JsonFrames.problemOf(frame.headers())).isEmpty();
            assertThat(frame.value()).isEqualTo(IMAGE).isEqualTo(JsonFrames.imageIn(wrapped.value(), FORMAT.image()));
            assertThat(CameraId.of(frame.key())).isEqualTo("7");
            assertThat(HeaderCodec.read(frame.headers()).captureNs()).isEqualTo(1_777_645_800_250_000_000L);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1777645800.25",
                "1777645800250",
                "1777645800250000",
                "1777645800250000000",
                "2026-05-01T14:30:00.25Z",
                "2026-05-01 16:30:00.250+02:00"
            })
    void aTimeIsReadInAnyUnit(String time) {
        assertThat(JsonFrames.nanosOf(time)).isEqualTo(1_777_645_800_250_000_000L);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "payload       | body                       | no text or number at /payload/image, which --json-image gives; its fields are [camera, at, body]",
                "camera        | id                         | which --json-camera gives",
                "1777645800.25 | \"2026-05-01T14:30:00\"    | must have a zone",
                "1777645800.25 | 1e999999999                | which --json-time gives",
                "/9j/          | not an image               | is not base64",
                "}}            | }                          | is not valid JSON"
            })
    void aDocumentThatLacksAPartSaysWhich(String right, String wrong, String reason) {
        ConsumerRecord<byte[], byte[]> frame =
                FORMAT.unwrap(record(document("/9j/").replace(right, wrong)));
        assertThat(JsonFrames.problemOf(frame.headers()).orElseThrow()).contains(reason);
    }

    @Test
    void bareImagesPassAndJsonWithNoPointerNamesTheOption() {
        ConsumerRecord<byte[], byte[]> bare = new ConsumerRecord<>("theirs", 0, 0, null, IMAGE);
        assertThat(FORMAT.unwrap(bare)).isSameAs(bare);
        assertThat(JsonFrames.problemOf(JsonFrames.NONE.unwrap(record("{}")).headers())
                        .orElseThrow())
                .contains("--json-image");
        assertThatThrownBy(() -> new JsonFrames("image", null, null)).hasMessageContaining("such as /image");
    }
}
