package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Where a frame that is a JSON document has its parts, as JSON Pointers (RFC 6901).
 *
 * @param image base64, bare or as a data URL; null if frames are not JSON
 * @param camera null if the record's key is the camera's id
 * @param time null if the document has none
 */
public record JsonFrames(
        @Nullable String image,
        @Nullable String camera,
        @Nullable String time) {
    /** Frames are image files or video packets. */
    public static final JsonFrames NONE = new JsonFrames(null, null, null);

    /** On an unwrapped frame, and so on its outputs: where the record on the topic has its image. */
    public static final String IMAGE_POINTER = "json-image";
    /** On a frame that could not be unwrapped: why not. */
    static final String PROBLEM = "json-problem";

    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Topics.MAX_RECORD_BYTES)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    /** A schema registry's serialiser puts a zero and the schema's id before the document. */
    private static final int REGISTRY_PREFIX_BYTES = 5;

    private static final Pattern DOCUMENT_START = Pattern.compile("\\uFEFF?\\s*[{\\[]");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,19}(\\.\\d{1,30})?");
    /** As seconds this is in the year 5138, and as milliseconds in 1973. */
    private static final BigDecimal MAX_SECONDS = new BigDecimal("1e11");

    /** Refuses pointers that cannot be meant. */
    public JsonFrames {
        if (image == null && (camera != null || time != null)) {
            throw new IllegalArgumentException("--json-camera and --json-time need --json-image");
        }
        for (String pointer : Arrays.asList(image, camera, time)) {
            if (pointer != null && (!pointer.startsWith("/") || pointer.getBytes(UTF_8).length > 200)) {
                throw new IllegalArgumentException("'" + pointer
                        + "' is not a JSON Pointer of up to 200 bytes, such as /image or /payload/frames/0/data");
            }
        }
    }

    /**
     * Returns the record as it would be with a bare image: the camera as its key, and the time as a header. One that is
     * no JSON comes back as it is, and one that lacks a part with the reason, for {@link #problemOf}.
     */
    public ConsumerRecord<byte[], byte[]> unwrap(ConsumerRecord<byte[], byte[]> record) {
        int start = documentStart(record.value());
        if (start < 0) {
            return record;
        }
        Headers headers = new RecordHeaders(record.headers().toArray());
        byte[] key = record.key();
        byte[] value = record.value();
        try {
            if (image == null) {
                throw new IllegalArgumentException("the frame is JSON; give --json-image, the pointer to its image");
            }
            JsonNode document = parse(value, start);
            key = camera == null ? key : text(document, camera, "--json-camera").getBytes(UTF_8);
            if (time != null) {
                HeaderCodec.put(headers, "capture-ns", nanosOf(text(document, time, "--json-time")));
            }
            value = imageOf(document, image);
            HeaderCodec.put(headers, IMAGE_POINTER, image);
        } catch (IllegalArgumentException e) {
            HeaderCodec.put(headers, PROBLEM, e.getMessage());
        }
        return new ConsumerRecord<>(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                key,
                value,
                headers,
                record.leaderEpoch());
    }

    /** Why {@link #unwrap} could not read a record, if it could not. */
    public static Optional<String> problemOf(Headers headers) {
        return Optional.ofNullable(headers.lastHeader(PROBLEM))
                .map(Header::value)
                .map(text -> new String(text, UTF_8));
    }

    /** The image in a record's value, which is the value itself unless that is JSON with an image at the pointer. */
    public static byte[] imageIn(byte[] value, @Nullable String pointer) {
        int start = documentStart(value);
        try {
            return start < 0 || pointer == null ? value : imageOf(parse(value, start), pointer);
        } catch (IllegalArgumentException notAsTheProcessorSawIt) {
            return value;
        }
    }

    /** -1 if the value is no JSON object or array. */
    private static int documentStart(byte @Nullable [] value) {
        if (value == null || value.length == 0) {
            return -1;
        }
        // A video packet starts with a zero too, but no header of one goes on like this.
        boolean fromRegistry = value.length > REGISTRY_PREFIX_BYTES + 1
                && value[0] == 0
                && value[REGISTRY_PREFIX_BYTES] == '{'
                && value[REGISTRY_PREFIX_BYTES + 1] == '"';
        return fromRegistry
                ? REGISTRY_PREFIX_BYTES
                : DOCUMENT_START
                                .matcher(new String(value, 0, Math.min(value.length, 64), UTF_8))
                                .lookingAt()
                        ? 0
                        : -1;
    }

    private static JsonNode parse(byte[] value, int start) {
        try {
            return MAPPER.readTree(value, start, value.length - start);
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "the frame is not valid JSON: "
                            + (e instanceof JsonProcessingException parse
                                    ? parse.getOriginalMessage()
                                    : e.getMessage()),
                    e);
        }
    }

    private static String text(JsonNode document, String pointer, String option) {
        JsonNode node = document.at(pointer);
        if (node.isTextual()) {
            return node.asText();
        } else if (node.isNumber() && Math.abs(node.decimalValue().scale()) <= 30) {
            return node.decimalValue().toPlainString();
        }
        List<String> names = new ArrayList<>();
        document.fieldNames().forEachRemaining(names::add);
        throw new IllegalArgumentException("the frame's JSON has no text or number at " + pointer + ", which " + option
                + " gives; its fields are " + names.subList(0, Math.min(names.size(), 20)));
    }

    private static byte[] imageOf(JsonNode document, String pointer) {
        String text = text(document, pointer, "--json-image").strip();
        String base64 = text.regionMatches(true, 0, "data:", 0, 5) ? text.substring(text.indexOf(',') + 1) : text;
        try {
            // Lines may be wrapped, and the alphabet may be that for URLs.
            return Base64.getDecoder()
                    .decode(base64.replace("\n", "")
                            .replace("\r", "")
                            .replace('-', '+')
                            .replace('_', '/'));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the text at " + pointer + " is not base64: " + e.getMessage(), e);
        }
    }

    /** A number is since 1970, in the largest unit from seconds to nanoseconds that gives a date before the year 5138. */
    static long nanosOf(String text) {
        try {
            BigDecimal seconds;
            if (NUMBER.matcher(text.strip()).matches()) {
                seconds = new BigDecimal(text.strip());
                while (seconds.compareTo(MAX_SECONDS) >= 0) {
                    seconds = seconds.movePointLeft(3);
                }
            } else {
                Instant instant =
                        OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant();
                seconds = BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), 9));
            }
            return seconds.max(BigDecimal.ZERO).movePointRight(9).toBigInteger().longValueExact();
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    "the frame's time must have a zone, as 2026-05-01T14:30:00Z has, or be a number since 1970, but is '"
                            + text.substring(0, Math.min(text.length(), 64)) + "'",
                    e);
        }
    }
}
