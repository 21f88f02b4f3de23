package dev.saccade.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes the headers of Kafka records, which are all UTF-8 text. */
public final class HeaderCodec {
    /** Far above any id or number, and small enough to keep in state and file names. */
    private static final int MAX_BYTES = 256;

    /** For a frame's other headers together. They are repeated on every output, and stored while a picture is due. */
    static final int MAX_OTHER_BYTES = 16 << 10;

    /** Those that Saccade reads or writes itself. */
    private static final Set<String> NOT_PASSED_ON = Stream.concat(
                    VideoRecords.HEADERS.stream(),
                    Stream.of(
                            "frame",
                            "run",
                            "capture-ns",
                            "live",
                            "frame-id",
                            "end",
                            "paced",
                            FrameHeaders.SOURCE_TOPIC,
                            FrameHeaders.SOURCE_PARTITION,
                            FrameHeaders.SOURCE_OFFSET,
                            FrameHeaders.SOURCE_TIMESTAMP,
                            FrameHeaders.REPLAY,
                            FrameHeaders.COPY_PARTITION,
                            FrameHeaders.COPY_OFFSET,
                            FrameHeaders.PROCESSED_MS,
                            FrameHeaders.MODEL,
                            FrameHeaders.BIT_DEPTH,
                            FrameHeaders.KEY_OFFSET,
                            FrameHeaders.DECODED_OFFSET,
                            FrameHeaders.PENDING_OFFSET,
                            Trace.EXTRAS,
                            JsonFrames.PROBLEM))
            .collect(Collectors.toUnmodifiableSet());

    /** These would be wrong on an output, whose value is of another kind. */
    private static final Pattern DESCRIBES_VALUE = Pattern.compile("(?i)content[-_]?(type|length|encoding)|__TypeId__");

    private static final Logger LOG = LoggerFactory.getLogger(HeaderCodec.class);
    private static final AtomicBoolean WARNED_OF_SIZE = new AtomicBoolean();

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
                Objects.requireNonNullElse(flag(headers, "paced"), false),
                origin(headers),
                others(headers));
    }

    /** A frame's {@link FrameHeaders#runKey}, which is empty if its headers cannot be read. */
    public static String runKey(Headers headers) {
        try {
            return read(headers).runKey();
        } catch (IllegalArgumentException rejectedByProcessor) {
            return "";
        }
    }

    /** What can be said of a frame whose headers cannot all be read: no more than its other headers. */
    public static FrameHeaders readOthers(Headers headers) {
        return new FrameHeaders(null, "", null, null, null, false, false, null, others(headers));
    }

    private static FrameHeaders.@Nullable Origin origin(Headers headers) {
        if (headers.lastHeader(FrameHeaders.REPLAY) == null || headers.lastHeader(FrameHeaders.SOURCE_OFFSET) == null) {
            return null;
        }
        return new FrameHeaders.Origin(
                String.valueOf(text(headers, FrameHeaders.REPLAY)),
                String.valueOf(text(headers, FrameHeaders.SOURCE_TOPIC)),
                Objects.requireNonNullElse(number(headers, FrameHeaders.SOURCE_PARTITION), 0L)
                        .intValue(),
                Objects.requireNonNull(number(headers, FrameHeaders.SOURCE_OFFSET)),
                Objects.requireNonNullElse(number(headers, FrameHeaders.SOURCE_TIMESTAMP), -1L));
    }

    private static List<FrameHeaders.Other> others(Headers headers) {
        List<FrameHeaders.Other> others = new ArrayList<>();
        int bytes = 0;
        for (Header header : headers) {
            if (NOT_PASSED_ON.contains(header.key())
                    || DESCRIBES_VALUE.matcher(header.key()).matches()) {
                continue;
            }
            if (bytes + sizeOf(header) <= MAX_OTHER_BYTES) {
                bytes += sizeOf(header);
                others.add(new FrameHeaders.Other(header.key(), header.value()));
            } else if (!WARNED_OF_SIZE.getAndSet(true)) {
                LOG.warn("a frame has over {} kB of headers, so its outputs lack some", MAX_OTHER_BYTES >> 10);
            }
        }
        return others;
    }

    /** At least the bytes that a header takes in a record. */
    public static int sizeOf(Header header) {
        return 2 * Integer.BYTES
                + header.key().getBytes(UTF_8).length
                + (header.value() == null ? 0 : header.value().length);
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
        FrameHeaders.Origin origin = frame.origin();
        if (origin != null) {
            put(headers, FrameHeaders.REPLAY, origin.replay());
            putSource(headers, origin.topic(), origin.partition(), origin.offset(), origin.timestampMs());
        }
        frame.others().forEach(other -> headers.add(other.name(), other.value()));
        return headers;
    }

    /** Adds the headers that name a frame's record. */
    public static void putSource(Headers headers, String topic, int partition, long offset, long timestampMs) {
        put(headers, FrameHeaders.SOURCE_TOPIC, topic);
        put(headers, FrameHeaders.SOURCE_PARTITION, partition);
        put(headers, FrameHeaders.SOURCE_OFFSET, offset);
        put(headers, FrameHeaders.SOURCE_TIMESTAMP, timestampMs < 0 ? null : timestampMs);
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
