package dev.saccade.ingest.source.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The few facts of an HLS playlist (RFC 8216) that FFmpeg's demuxer keeps to itself. */
final class HlsPlaylist {
    /** The three bytes are UTF-8's byte order mark. */
    private static final Pattern SIGNATURE = Pattern.compile("(\u00EF\u00BB\u00BF)?\\s*#EXTM3U");

    private static final int MAX_SIGNATURE_BYTES = 64;
    private static final String VARIANT = "#EXT-X-STREAM-INF:";
    private static final String SEGMENT = "#EXTINF:";
    private static final String END = "#EXT-X-ENDLIST";
    private static final Pattern ATTRIBUTE = Pattern.compile("\\G[\\s,]*+([A-Z0-9-]++)=(\"[^\"]*+\"|[^,]*+)");
    private static final Pattern ONLY_SOUND =
            Pattern.compile("(?i)\"(?:(?:mp4a|[ae]c-[34]|opus|flac)[^,\"]*+[, ]*+)++\"");
    private static final Pattern NUMBER = Pattern.compile("\\s*+(\\d{1,19})(?!\\d)");
    /** A longer segment is a mistake in the playlist. */
    private static final long MAX_SEGMENT_SECONDS = Duration.ofDays(1).toSeconds();

    private final List<String> lines = new ArrayList<>();

    private record Variant(String link, boolean hasVideo, long bandwidth) {}

    HlsPlaylist(byte[] file) {
        new String(file, UTF_8)
                .replaceFirst("^\uFEFF", "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .forEach(lines::add);
        // Such a playlist cannot change (RFC 8216, 4.3.3.5), although it lacks the tag that says so to FFmpeg.
        if (!hasEnded()
                && values("#EXT-X-PLAYLIST-TYPE:").anyMatch(type -> type.strip().equals("VOD"))) {
            lines.add(END);
        }
    }

    /** Whether these are the first bytes of a playlist. */
    static boolean isStart(byte[] bytes) {
        return SIGNATURE
                .matcher(new String(bytes, 0, Math.min(bytes.length, MAX_SIGNATURE_BYTES), ISO_8859_1))
                .lookingAt();
    }

    /** The playlist as FFmpeg needs it: with no byte order mark, indentation or empty line. */
    byte[] toBytes() {
        return (String.join("\n", lines) + "\n").getBytes(UTF_8);
    }

    /** For a master playlist, the link to the video with the highest bit rate. */
    Optional<String> bestVariant() {
        List<Variant> variants = new ArrayList<>();
        String attributes = null;
        for (String line : lines) {
            if (line.startsWith(VARIANT)) {
                attributes = line.substring(VARIANT.length());
            } else if (attributes != null && !line.startsWith("#")) {
                variants.add(variant(line, attributes));
                attributes = null;
            }
        }
        return variants.stream()
                .max(Comparator.comparing(Variant::hasVideo).thenComparingLong(Variant::bandwidth))
                .map(Variant::link);
    }

    private static Variant variant(String link, String attributeList) {
        Map<String, String> attributes = new HashMap<>();
        ATTRIBUTE.matcher(attributeList).results().forEach(found -> attributes.put(found.group(1), found.group(2)));
        return new Variant(
                link,
                !ONLY_SOUND.matcher(attributes.getOrDefault("CODECS", "")).matches(),
                number(attributes.getOrDefault("BANDWIDTH", "")));
    }

    /** Whether no segment will be added. */
    boolean hasEnded() {
        return values(END).findAny().isPresent();
    }

    /** The longest that a segment may be. Some servers list longer ones than they declare. */
    Duration targetDuration() {
        long seconds = Stream.concat(values("#EXT-X-TARGETDURATION:"), values(SEGMENT))
                .mapToLong(HlsPlaylist::number)
                .reduce(1, Math::max);
        return Duration.ofSeconds(Math.min(seconds, MAX_SEGMENT_SECONDS));
    }

    /** The sequence number that the next segment to be added will have. After the largest comes 0. */
    long nextSequence() {
        long first = values("#EXT-X-MEDIA-SEQUENCE:")
                .findFirst()
                .map(HlsPlaylist::number)
                .orElse(0L);
        return (first + values(SEGMENT).count()) & Long.MAX_VALUE;
    }

    /** What follows a tag, on each line that has it. */
    private Stream<String> values(String tag) {
        return lines.stream().filter(line -> line.startsWith(tag)).map(line -> line.substring(tag.length()));
    }

    /** The whole number at the start of a text, or 0. */
    private static long number(String text) {
        Matcher digits = NUMBER.matcher(text);
        return digits.lookingAt() ? Long.parseUnsignedLong(digits.group(1)) & Long.MAX_VALUE : 0;
    }
}
