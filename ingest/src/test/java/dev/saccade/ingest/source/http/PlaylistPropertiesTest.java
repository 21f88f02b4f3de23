package dev.saccade.ingest.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What holds for every HLS playlist and link, on seeded random ones. */
class PlaylistPropertiesTest {
    private final Random random = new Random(1);

    private String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** As servers and editors write the lines. */
    private HlsPlaylist saved(List<String> lines) {
        String lineEnd = any("\n", "\r\n", "\r");
        StringBuilder text = new StringBuilder(any("", "\uFEFF", lineEnd) + "#EXTM3U");
        for (String line : lines) {
            text.append(lineEnd)
                    .append(any("", "", lineEnd, "# not #EXT-X-ENDLIST\u2028#EXTINF:9," + lineEnd))
                    .append(any("", "", "  ", "\t") + line + any("", " "));
        }
        return new HlsPlaylist((text + any("", lineEnd)).getBytes(UTF_8));
    }

    @Test
    void aMediaPlaylistGivesItsFactsHoweverItWasSaved() {
        for (int i = 0; i < 1000; i++) {
            long first = random.nextLong(Long.MAX_VALUE - 10) >> random.nextInt(63);
            int segments = 1 + random.nextInt(5);
            int seconds = 1 + random.nextInt(20);
            String end = any("", "#EXT-X-PLAYLIST-TYPE:EVENT", "#EXT-X-PLAYLIST-TYPE:VOD", "#EXT-X-ENDLIST");
            List<String> lines = new ArrayList<>(List.of(
                    "#EXT-X-MEDIA-SEQUENCE:" + any("", " ") + first,
                    // Some servers understate it, or leave it out.
                    any("#EXT-X-TARGETDURATION:" + seconds, "#EXT-X-TARGETDURATION:1", "")));
            for (int segment = 0; segment < segments; segment++) {
                lines.addAll(List.of("#EXTINF:" + seconds + any(",", ".000,title"), segment + ".ts"));
            }
            lines.add(end.contains("TYPE") ? 0 : lines.size(), end);
            HlsPlaylist playlist = saved(lines);
            assertThat(playlist.nextSequence()).as("%s", lines).isEqualTo(first + segments);
            assertThat(playlist.targetDuration()).as("%s", lines).isEqualTo(Duration.ofSeconds(seconds));
            assertThat(playlist.hasEnded()).as("%s", lines).isEqualTo(end.matches(".*(VOD|ENDLIST)"));
            assertThat(playlist.bestVariant()).isEmpty();
        }
    }

    @Test
    void theBestVariantIsTheVideoWithTheHighestBitRate() {
        for (int i = 0; i < 1000; i++) {
            List<List<String>> variants = new ArrayList<>();
            int count = 1 + random.nextInt(5);
            for (int rank = 1; rank <= count; rank++) {
                List<String> attributes = new ArrayList<>(List.of(
                        "BANDWIDTH=" + rank * 400_000,
                        "AVERAGE-BANDWIDTH=" + random.nextInt(9_000_000),
                        any("CODECS=\"mp4a.40.2,avc1.4d401f\"", "RESOLUTION=640x360"),
                        "NAME=\"a,BANDWIDTH=" + random.nextInt(9_000_000) + "\""));
                Collections.shuffle(attributes, random);
                variants.add(List.of("#EXT-X-STREAM-INF:" + String.join(any(",", ", "), attributes), rank + "/ä.m3u8"));
            }
            variants.add(List.of("#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=9000000,URI=\"keys.m3u8\""));
            variants.add(List.of("#EXT-X-STREAM-INF:BANDWIDTH=640000,CODECS=\"ec-3\"", "sound.m3u8"));
            Collections.shuffle(variants, random);
            assertThat(saved(variants.stream().flatMap(List::stream).toList()).bestVariant())
                    .as("%s", variants)
                    .hasValue(count + "/ä.m3u8");
        }
    }

    @Test
    @Timeout(30)
    void noTextMakesItFailOrTakeLong() {
        String[] pieces = {
            "\n",
            "#EXT-X-STREAM-INF:",
            "BANDWIDTH=",
            "CODECS=",
            "#EXTINF:",
            "#EXT-X-MEDIA-SEQUENCE:",
            "#EXT-X-TARGETDURATION:",
            "9999999999",
            "-1",
            ".",
            "\"",
            ",",
            "a",
            " ",
            "\0",
            "#EXT-X-STREAM-INF:\n"
        };
        Stream<String> mixed = Stream.generate(
                        () -> Stream.generate(() -> any(pieces)).limit(12).collect(Collectors.joining()))
                .limit(5000);
        Stream<String> huge = Stream.of(pieces).map(piece -> "#EXT-X-STREAM-INF:" + piece.repeat(100_000));
        Stream.concat(mixed, huge).forEach(text -> {
            HlsPlaylist playlist = new HlsPlaylist(text.getBytes(UTF_8));
            assertThat(playlist.targetDuration()).isBetween(Duration.ofSeconds(1), Duration.ofDays(1));
            assertThat(playlist.nextSequence()).isNotNegative();
            playlist.bestVariant()
                    .ifPresent(link -> assertThat(link).isNotBlank().doesNotStartWith("#"));
        });
    }

    @Test
    void aLinkIsResolvedAsTheJdkResolvesIt() {
        for (int i = 0; i < 5000; i++) {
            String base = "http://cam:81/a/b/c/d/" + any("", "x.m3u8") + any("", "?p=/q/../r");
            String link = any("", "/e/f/g/h/")
                    + Stream.generate(() -> any("y", "..", ".", "..z", "z.."))
                            .limit(1 + random.nextInt(4))
                            .collect(Collectors.joining("/"))
                    + any("", "?k=../1");
            assertThat(HttpSession.resolve(base, link))
                    .as(link)
                    .isEqualTo(URI.create(base).resolve(link).normalize().toString());
        }
    }
}
