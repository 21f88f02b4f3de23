package dev.saccade.protocol;

import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.Orientation;
import dev.saccade.media.video.StoredPacket;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.media.video.VideoPacket;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Reads and writes the headers with which a record of the frames topic is a video packet, and not an image file. */
public final class VideoRecords {
    private static final String CODEC = "codec";
    private static final String KEY_FRAME = "key-frame";
    private static final String SEQUENCE = "sequence";
    private static final String DECODE_ONLY = "decode-only";
    private static final String INCOMPLETE = "incomplete";
    private static final String ROTATION = "rotation";
    private static final String MIRRORED = "mirrored";
    private static final String PIXEL_ASPECT = "pixel-aspect";
    private static final String COLOUR = "colour";
    private static final String REORDER_DEPTH = "reorder-depth";

    static final List<String> HEADERS = List.of(
            CODEC,
            KEY_FRAME,
            SEQUENCE,
            DECODE_ONLY,
            INCOMPLETE,
            ROTATION,
            MIRRORED,
            PIXEL_ASPECT,
            COLOUR,
            REORDER_DEPTH);

    private static final Pattern RATIO = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,20})?)(?:[:/]([1-9]\\d{0,8}))?");
    private static final Pattern CODE_POINTS = Pattern.compile("(\\d\\d?), ?(\\d\\d?), ?(\\d\\d?), ?([01])");

    private VideoRecords() {}

    /**
     * The packet that a record holds; empty if it holds an image file.
     *
     * @throws IllegalArgumentException naming the header that is wrong
     */
    public static Optional<VideoPacket> read(Headers headers, byte @Nullable [] value) {
        byte[] data = Objects.requireNonNullElse(value, new byte[0]);
        // JPEG and PNG files start with a byte of 128 or more, and their headers may mean something else.
        VideoCodec codec = data.length > 0 && data[0] < 0 ? null : codec(headers);
        if (codec == null) {
            return Optional.empty();
        }
        Boolean marked = HeaderCodec.flag(headers, KEY_FRAME);
        boolean keyFrame = marked == null ? AccessUnit.of(codec, data).isRandomAccessPoint() : marked;
        return Optional.of(new VideoPacket(
                codec,
                data,
                keyFrame,
                HeaderCodec.number(headers, SEQUENCE),
                isSet(headers, DECODE_ONLY),
                isSet(headers, INCOMPLETE),
                keyFrame ? format(headers) : StreamFormat.NONE));
    }

    /** The same, but empty also for a record whose headers are wrong, which the processor rejects undecoded. */
    public static Optional<VideoPacket> readIfValid(Headers headers, byte @Nullable [] value) {
        try {
            HeaderCodec.read(headers);
            return read(headers, value);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static @Nullable VideoCodec codec(Headers headers) {
        String name = Objects.requireNonNullElse(HeaderCodec.text(headers, CODEC), "");
        return switch (name.strip().toLowerCase(Locale.ROOT)) {
            case "h264", "h.264", "avc" -> VideoCodec.H264;
            case "h265", "h.265", "hevc" -> VideoCodec.H265;
            case "" -> null;
            default ->
                throw new IllegalArgumentException("the codec header must be h264 or h265, but is '" + name + "'");
        };
    }

    private static boolean isSet(Headers headers, String name) {
        return Boolean.TRUE.equals(HeaderCodec.flag(headers, name));
    }

    private static StreamFormat format(Headers headers) {
        return new StreamFormat(
                new Orientation(upTo(headers, ROTATION, 270), isSet(headers, MIRRORED)),
                match(headers, PIXEL_ASPECT, RATIO, "a ratio such as 4:3 or 1.333")
                        .map(ratio -> Double.parseDouble(ratio.group(1))
                                / Integer.parseInt(Objects.requireNonNullElse(ratio.group(2), "1")))
                        .filter(ratio -> ratio > 0)
                        .orElse(null),
                match(headers, COLOUR, CODE_POINTS, "primaries, transfer, matrix and full range, such as 1,1,1,0")
                        .map(codes -> new StreamFormat.Colour(
                                Integer.parseInt(codes.group(1)),
                                Integer.parseInt(codes.group(2)),
                                Integer.parseInt(codes.group(3)),
                                codes.group(4).equals("1")))
                        .orElse(null),
                upTo(headers, REORDER_DEPTH, StreamFormat.MAX_REORDER_DEPTH));
    }

    private static int upTo(Headers headers, String name, int max) {
        long value = Objects.requireNonNullElse(HeaderCodec.number(headers, name), 0L);
        if (value > max) {
            throw new IllegalArgumentException("the " + name + " header must be at most " + max + ", but is " + value);
        }
        return (int) value;
    }

    private static Optional<Matcher> match(Headers headers, String name, Pattern pattern, String expected) {
        String text = HeaderCodec.text(headers, name);
        if (text == null) {
            return Optional.empty();
        }
        Matcher matcher = pattern.matcher(text.strip());
        if (!matcher.matches()) {
            throw new IllegalArgumentException(
                    "the " + name + " header must be " + expected + ", but is '" + text + "'");
        }
        return Optional.of(matcher);
    }

    /** Adds a packet's headers, leaving out those that have their default. */
    public static void write(VideoPacket packet, Headers headers) {
        HeaderCodec.put(headers, CODEC, packet.codec().name().toLowerCase(Locale.ROOT));
        HeaderCodec.put(headers, SEQUENCE, packet.sequence());
        HeaderCodec.put(headers, DECODE_ONLY, packet.decodeOnly() ? true : null);
        HeaderCodec.put(headers, INCOMPLETE, packet.incomplete() ? true : null);
        if (!packet.keyFrame()) {
            return;
        }
        StreamFormat format = packet.format();
        Orientation orientation = format.orientation();
        HeaderCodec.put(headers, KEY_FRAME, true);
        HeaderCodec.put(headers, ROTATION, orientation.rotation() == 0 ? null : orientation.rotation());
        HeaderCodec.put(headers, MIRRORED, orientation.mirrored() ? true : null);
        HeaderCodec.put(headers, REORDER_DEPTH, format.reorderDepth() == 0 ? null : format.reorderDepth());
        if (format.pixelAspect() != null) {
            HeaderCodec.put(headers, PIXEL_ASPECT, String.format(Locale.ROOT, "%.7f", format.pixelAspect()));
        }
        StreamFormat.Colour colour = format.colour();
        if (colour != null) {
            HeaderCodec.put(
                    headers,
                    COLOUR,
                    colour.primaries() + "," + colour.transfer() + "," + colour.matrix() + ","
                            + (colour.fullRange() ? 1 : 0));
        }
    }

    /** A record's packet with its place and run; empty if it holds no valid one. */
    public static Optional<StoredPacket> stored(ConsumerRecord<byte[], byte[]> record) {
        return readIfValid(record.headers(), record.value())
                .map(packet -> new StoredPacket(record.offset(), HeaderCodec.runKey(record.headers()), packet));
    }
}
