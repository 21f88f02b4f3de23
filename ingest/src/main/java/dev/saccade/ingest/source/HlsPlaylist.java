package dev.saccade.ingest.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The few facts of an HLS playlist (RFC 8216) that FFmpeg's demuxer keeps to itself. */
final class HlsPlaylist {
    static final String SIGNATURE = "#EXTM3U";

    private static final Pattern VARIANT =
            Pattern.compile("(?m)^#EXT-X-STREAM-INF(:.*)\\R(?:#.*+\\R|\\h*+\\R)*+\\h*+(\\S.*)");
    private static final Pattern BANDWIDTH = Pattern.compile("[:,] ?BANDWIDTH=(\\d{1,18})");
    private static final Pattern TARGET_DURATION = Pattern.compile("(?m)^#EXT-X-TARGETDURATION: ?(\\d{1,6})");
    private static final Pattern MEDIA_SEQUENCE = Pattern.compile("(?m)^#EXT-X-MEDIA-SEQUENCE: ?(\\d{1,18})");

    private final String text;

    HlsPlaylist(byte[] file) {
        text = new String(file, UTF_8);
    }

    /** For a master playlist, the link to the variant with the highest bit rate. */
    Optional<String> bestVariant() {
        return VARIANT.matcher(text)
                .results()
                .max(Comparator.comparingLong((MatchResult variant) -> number(BANDWIDTH, variant.group(1))))
                .map(variant -> variant.group(2).strip());
    }

    /** Whether no segment will be added. */
    boolean hasEnded() {
        return text.lines().anyMatch(line -> line.startsWith("#EXT-X-ENDLIST"));
    }

    /** The longest that a segment may be. */
    Duration targetDuration() {
        return Duration.ofSeconds(Math.max(1, number(TARGET_DURATION, text)));
    }

    /** The sequence number that the next segment to be added will have. */
    long nextSequence() {
        return number(MEDIA_SEQUENCE, text)
                + text.lines().filter(line -> line.startsWith("#EXTINF")).count();
    }

    private static long number(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.find() ? Long.parseLong(matcher.group(1)) : 0;
    }
}
