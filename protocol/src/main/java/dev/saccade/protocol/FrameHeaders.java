package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * A frame's headers, all optional, all UTF-8 text on the topic.
 *
 * @param frame its number
 * @param run new at each start of a source; empty if there is none
 * @param captureNs when it was taken: since 1970 for a camera, since the start for a file
 * @param live whether a newer frame may take its place; null if it does not say
 * @param frameId the ROS coordinate frame
 * @param end whether it is its source's last
 */
public record FrameHeaders(
        @Nullable Long frame,
        String run,
        @Nullable Long captureNs,
        @Nullable Boolean live,
        @Nullable String frameId,
        boolean end) {
    /** What a frame without headers has. */
    public static final FrameHeaders NONE = new FrameHeaders(null, "", null, null, null, false);
    /** On an output: the partition of its frame. */
    public static final String SOURCE_PARTITION = "source-partition";
    /** On an output: the offset of its frame. */
    public static final String SOURCE_OFFSET = "source-offset";
    /** On an output: the model's id. */
    public static final String MODEL = "model";
    /** On the outputs of a camera that sends 16-bit frames: how many of the bits they were taken to use. */
    public static final String BIT_DEPTH = "bit-depth";
    /** Far above any id or number, and small enough to keep in state and file names. */
    private static final int MAX_BYTES = 256;

    /** Reads the headers, or throws {@link IllegalArgumentException} naming the one that is wrong. */
    public static FrameHeaders read(Headers headers) {
        return new FrameHeaders(
                number(headers, "frame"),
                Objects.requireNonNullElse(text(headers, "run"), ""),
                number(headers, "capture-ns"),
                flag(headers, "live"),
                text(headers, "frame-id"),
                Objects.requireNonNullElse(flag(headers, "end"), false));
    }

    /** The number that follows a frame's. After the largest, numbering starts again from 0. */
    public static long successor(long frame) {
        return (frame + 1) & Long.MAX_VALUE;
    }

    /** These headers with a frame number. */
    public FrameHeaders numbered(long number) {
        return new FrameHeaders(number, run, captureNs, live, frameId, end);
    }

    /** The headers as Kafka takes them. */
    public Headers write() {
        Headers headers = new RecordHeaders();
        put(headers, "frame", frame);
        put(headers, "run", run.isEmpty() ? null : run);
        put(headers, "capture-ns", captureNs);
        put(headers, "live", live);
        put(headers, "frame-id", frameId);
        put(headers, "end", end ? true : null);
        return headers;
    }

    /** Adds a header as text, unless the value is null. */
    public static void put(Headers headers, String name, @Nullable Object value) {
        if (value != null) {
            headers.add(name, value.toString().getBytes(UTF_8));
        }
    }

    /** A header's text, or null. */
    public static @Nullable String text(Headers headers, String name) {
        Header header = headers.lastHeader(name);
        if (header == null) {
            return null;
        }
        byte[] value = Objects.requireNonNullElse(header.value(), new byte[0]);
        if (value.length > MAX_BYTES) {
            throw new IllegalArgumentException("the " + name + " header is over " + MAX_BYTES + " bytes");
        }
        return new String(value, UTF_8);
    }

    /** A header's number, or null. */
    public static @Nullable Long number(Headers headers, String name) {
        String text = text(headers, name);
        if (text == null) {
            return null;
        }
        try {
            long number = Long.parseLong(text.strip());
            if (number >= 0) {
                return number;
            }
        } catch (NumberFormatException e) {
            throw notANumber(name, text);
        }
        throw notANumber(name, text);
    }

    private static IllegalArgumentException notANumber(String name, String text) {
        return new IllegalArgumentException(
                "the " + name + " header must be a whole number from 0, written as text, but is '" + text + "'");
    }

    /** A flag that is present with no value is set. */
    private static @Nullable Boolean flag(Headers headers, String name) {
        String text = text(headers, name);
        return text == null
                ? null
                : switch (text.strip().toLowerCase(Locale.ROOT)) {
                    case "", "true", "1" -> Boolean.TRUE;
                    case "false", "0" -> Boolean.FALSE;
                    default ->
                        throw new IllegalArgumentException(
                                "the " + name + " header must be true or false, but is '" + text + "'");
                };
    }
}
