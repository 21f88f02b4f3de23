package dev.saccade.ros;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Any of Foxglove's three image messages in JSON. A field that the message lacks is null or 0.
 *
 * @param data in JSON either base64 or an array of numbers
 */
record FoxgloveJson(
        @Nullable Time timestamp,
        @JsonProperty("frame_id") @Nullable String frameId,
        @Nullable String format,
        @Nullable String encoding,
        int width,
        int height,
        int step,
        byte @Nullable [] data) {
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(RecordingReader.MAX_MESSAGE_BYTES)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    record Time(long sec, @JsonAlias("nanosec") long nsec) {}

    static FoxgloveJson parse(byte[] json) throws RosFormatException {
        try {
            FoxgloveJson message = JSON.readValue(json, FoxgloveJson.class);
            if (message != null && message.data() != null) {
                return message;
            }
        } catch (IOException e) {
            // Jackson may quote a whole field.
            String cause = String.valueOf(e.getMessage()).replaceFirst("(?s)([^\\n]{0,200}).*", "$1");
            throw new RosFormatException("the message is not JSON of its schema: " + cause);
        }
        throw new RosFormatException("the message has no field 'data'");
    }

    RosMessage.Image toImage() {
        return new RosMessage.Image(header(), height, width, orEmpty(encoding), false, step, bytes());
    }

    RosMessage.CompressedImage toCompressedImage() {
        return new RosMessage.CompressedImage(header(), orEmpty(format), bytes());
    }

    RosMessage.CompressedVideo toCompressedVideo() {
        return new RosMessage.CompressedVideo(header(), orEmpty(format), bytes());
    }

    private RosHeader header() {
        return new RosHeader(
                timestamp == null ? 0 : timestamp.sec() * 1_000_000_000 + timestamp.nsec(), orEmpty(frameId));
    }

    private byte[] bytes() {
        return Objects.requireNonNull(data);
    }

    private static String orEmpty(@Nullable String text) {
        return Objects.requireNonNullElse(text, "");
    }
}
