package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Reads and writes the headers of Kafka records, which are all UTF-8 text. */
public final class HeaderCodec {
    /** Far above any id or number, and small enough to keep in state and file names. */
    private static final int MAX_BYTES = 256;

    private HeaderCodec() {}

    /** Reads the headers, or throws {@link IllegalArgumentException} naming the one that is wrong. */
    public static FrameHeaders read(Headers headers) {
        return new FrameHeaders(
                number(headers, "frame"),
                Objects.requireNonNullElse(text(headers, "run"), ""),
                number(headers, "capture-ns"),
                flag(headers, "live"),
                text(headers, "frame-id"),
                Objects.requireNonNullElse(flag(headers, "end"), false),
                Objects.requireNonNullElse(flag(headers, "paced"), false));
    }

    /** The headers as Kafka takes them. */
    public static Headers write(FrameHeaders frame) {
        Headers headers = new RecordHeaders();
        put(headers, "frame", frame.frame());
        put(headers, "run", frame.run().isEmpty() ? null : frame.run());
        put(headers, "capture-ns", frame.captureNs());
        put(headers, "live", frame.live());
        put(headers, "frame-id", frame.frameId());
        put(headers, "end", frame.end() ? true : null);
        put(headers, "paced", frame.paced() ? true : null);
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
    static @Nullable Boolean flag(Headers headers, String name) {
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
