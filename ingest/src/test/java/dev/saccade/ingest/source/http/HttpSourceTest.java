package dev.saccade.ingest.source.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.FakeTimeSource;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.PacedSource;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.ingest.source.WebServer;
import dev.saccade.ingest.source.WebServer.Style;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings, streams and snapshots over HTTP. */
@Timeout(60)
@Tag("slow")
class HttpSourceTest {
    private static final String HLS = "-f hls -hls_time 1 -hls_list_size 0 ";

    @TempDir
    Path folder;

    private static Source open(String name, boolean paced) {
        return new Sources(
                        List.of("door"),
                        List.of(),
                        paced,
                        new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.AUTO),
                        Duration.ofSeconds(10),
                        "tcp",
                        Trust.SYSTEM,
                        false)
                .open(List.of(name))
                .get(0);
    }

    /** Adds each frame's time and content to a list, which keeps them if the source then fails. */
    private static List<String> read(String name, List<String> frames) {
        try (Source source = open(name, false)) {
            for (SourceFrame shot; (shot = source.next()) != null; ) {
                assertThat(source.isLive()).isFalse();
                frames.add(shot.captureNs() / 1_000_000 + " " + Arrays.hashCode(shot.image()));
            }
        }
        return frames;
    }

    private static List<String> read(String name) {
        return read(name, new ArrayList<>());
    }

    @ParameterizedTest
    @CsvSource({
        "a.mp4",
        "-movflags faststart a.mp4",
        "-movflags frag_keyframe+empty_moov a.mp4",
        "a.mkv",
        "a.ts",
        "a.avi"
    })
    void aFileGivesTheSameFramesAsFromDiskAndEnds(String output) throws Exception {
        Clips.make(folder, 3, output);
        String name = output.replaceFirst(".* ", "");
        List<String> expected = read(folder.resolve(name).toString());
        assertThat(expected).hasSize(30);
        for (Style style : Style.values()) {
            try (WebServer server = new WebServer(WebServer.files(folder, style))) {
                assertThat(read(server.url("/" + name))).as(style.name()).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        HLS + "a.m3u8, a.m3u8",
        HLS + "-master_pl_name master.m3u8 -b:v 1M a.m3u8, master.m3u8",
        HLS + "-hls_segment_type fmp4 a.m3u8, a.m3u8",
        HLS + "-hls_flags single_file a.m3u8, a.m3u8",
        HLS + "-hls_key_info_file key.info a.m3u8, a.m3u8",
        "-f dash -seg_duration 1 a.mpd, a.mpd"
    })
    void aFinishedPlaylistIsARecording(String output, String name) throws Exception {
        Files.writeString(folder.resolve("key"), "0123456789abcdef");
        Files.writeString(folder.resolve("key.info"), "key\nkey\n");
        Clips.make(folder, 4, output);
        for (Style style : List.of(Style.RANGES, Style.LENGTH)) {
            try (WebServer server = new WebServer(WebServer.files(folder, style))) {
                assertThat(read(server.url("/" + name))).hasSize(40).doesNotHaveDuplicates();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"a.ts, RANGES", "a.ts, LENGTH", "a.ts, CHUNKED", "a.mkv, CHUNKED", "a.mp4, RANGES", "a.mp4, LENGTH"})
    void aDownloadCutShortGivesItsGoodFramesAndIsReported(String name, Style style) throws Exception {
        Clips.make(folder, 4, "-movflags faststart " + name);
        byte[] file = Files.readAllBytes(folder.resolve(name));
        List<String> frames = new ArrayList<>();
        try (WebServer server = new WebServer(exchange -> WebServer.send(exchange, file, style, file.length / 2))) {
            assertThatThrownBy(() -> read(server.url("/secret"), frames))
                    .hasMessageContainingAll("camera door", "cut short", frames.size() + " good frames")
                    .hasMessageNotContaining("secret");
        }
        assertThat(frames).hasSizeBetween(10, 25);
    }

    /** Serves a file in ten parts, under a stated length, or chunked if that is 0. */
    private WebServer inParts(String name, Duration pause, long statedLength, boolean hangUp) throws Exception {
        byte[] file = Files.readAllBytes(folder.resolve(name));
        return new WebServer(exchange -> {
            exchange.sendResponseHeaders(200, statedLength);
            for (int part = 0; part < 10; part++) {
                exchange.getResponseBody()
                        .write(Arrays.copyOfRange(file, part * file.length / 10, (part + 1) * file.length / 10));
                exchange.getResponseBody().flush();
                TimeSource.SYSTEM.sleep(pause);
            }
            if (hangUp) {
                throw new IOException("cut");
            }
        });
    }

    /** Serves a second of video in real time. */
    private WebServer realTime(long statedLength, boolean hangUp) throws Exception {
        Clips.make(folder, 1, "a.ts");
        return inParts("a.ts", Duration.ofMillis(100), statedLength, hangUp);
    }

    /** The frames of a source from when it is known to be a recording. */
    private static List<String> recordedFrames(String name) {
        try (Source source = open(name, false)) {
            return Stream.generate(source::next)
                    .limit(200)
                    .takeWhile(frame -> frame != null)
                    .filter(frame -> !source.isLive())
                    .map(frame -> frame.number() + " " + Arrays.hashCode(frame.image()))
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource({"a.ts, 3, 150", "a.ts, 1, 100", "a.h264, 3, 0", "-c:v mjpeg a.mjpeg, 1, 0"})
    void aRecordingOfUnknownLengthLosesNothingAtAnySpeed(String output, int seconds, int pauseMs) throws Exception {
        Clips.make(folder, seconds, output);
        String name = output.replaceFirst(".* ", "");
        try (WebServer server = inParts(name, Duration.ofMillis(pauseMs), 0, false)) {
            assertThat(recordedFrames(server.url("/video")))
                    .hasSize(10 * seconds)
                    .isEqualTo(recordedFrames(folder.resolve(name).toString()));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 9_999_999_999L})
    void aCameraThatHangsUpSoonOrMakesUpALengthIsStillReconnected(long statedLength) throws Exception {
        try (WebServer server = realTime(statedLength, true);
                Source source = open(server.url("/live"), false)) {
            while (server.requests.size() < 3) {
                assertThat(source.next()).isNotNull();
                assertThat(source.isLive()).isTrue();
            }
        }
    }

    @Test
    void aFileThatComesAsSlowlyAsACameraIsPlayedOnceIfItIsWantedLive() throws Exception {
        try (WebServer server = realTime(0, false);
                Source source = open(server.url("/slow.ts"), true)) {
            assertThat(Stream.generate(source::next)
                            .takeWhile(frame -> frame != null)
                            .limit(30))
                    .hasSize(10);
        }
    }

    @Test
    void aPlaylistThatWasEditedByHandIsPlayedWhole() throws Exception {
        Clips.make(folder, 4, HLS + "-hls_playlist_type vod a.m3u8");
        String text = Files.readString(folder.resolve("a.m3u8")).replace("#EXT-X-ENDLIST", "");
        Files.writeString(folder.resolve("a.m3u8"), "\uFEFF" + text.replace("\n", "\r\n  "));
        try (WebServer server = new WebServer(WebServer.files(folder, Style.LENGTH))) {
            assertThat(read(server.url("/a.m3u8"))).hasSize(40);
        }
    }

    @Test
    void aMissingSegmentIsReported() throws Exception {
        Clips.make(folder, 4, HLS + "a.m3u8");
        Files.delete(folder.resolve("a2.ts"));
        try (WebServer server = new WebServer(WebServer.files(folder, Style.LENGTH))) {
            assertThatThrownBy(() -> read(server.url("/a.m3u8")))
                    .hasMessageContainingAll("cut short", "not found", "20 good frames");
        }
    }

    @Test
    void aFileThatIsNoVideoEndsTheSource() throws Exception {
        try (WebServer server = new WebServer(exchange -> WebServer.send(exchange, "some text".getBytes(UTF_8)))) {
            assertThatThrownBy(() -> read(server.url("/a.mp4"))).hasMessageContaining("as video");
        }
    }

    @Test
    void aDroppedConnectionIsResumedByRange() throws Exception {
        Clips.make(folder, 4, "a.mkv");
        byte[] file = Files.readAllBytes(folder.resolve("a.mkv"));
        AtomicInteger cutAt = new AtomicInteger();
        try (WebServer server = new WebServer(
                exchange -> WebServer.send(exchange, file, Style.RANGES, cutAt.addAndGet(file.length / 5)))) {
            assertThat(read(server.url("/a.mkv")))
                    .isEqualTo(read(folder.resolve("a.mkv").toString()));
            assertThat(server.requests).hasSizeGreaterThan(4);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LENGTH", "CHUNKED"})
    void withoutRangesTheDownloadGoesOnWhileFramesAreHeldBackAndLeavesNoFile(Style style) throws Exception {
        Clips.make(folder, 3, "a.mkv");
        // Padded, to be more than the sockets hold.
        byte[] file = Arrays.copyOf(Files.readAllBytes(folder.resolve("a.mkv")), 48 << 20);
        CountDownLatch sent = new CountDownLatch(1);
        try (WebServer server = new WebServer(exchange -> {
                    WebServer.send(exchange, file, style, Integer.MAX_VALUE);
                    sent.countDown();
                });
                Source source = open(server.url("/a.mkv"), false)) {
            assertThat(source.next()).isNotNull();
            assertThat(sent.await(50, TimeUnit.SECONDS)).isTrue();
            try (Stream<Path> temporary = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
                assertThat(temporary).noneMatch(path -> path.toString().matches(".*/saccade-\\d+\\.tmp"));
            }
        }
    }

    @Test
    void aRecordingIsPacedOnRequest() throws Exception {
        Clips.make(folder, 1, "a.mp4");
        FakeTimeSource time = new FakeTimeSource();
        try (WebServer server = new WebServer(WebServer.files(folder, Style.RANGES));
                Source source = new PacedSource(open(server.url("/a.mp4"), false), time)) {
            assertThat(Stream.generate(source::next).takeWhile(shot -> shot != null))
                    .hasSize(10);
            assertThat(source.isLive()).isTrue();
            assertThat(source.expectedFrames()).isEqualTo(10);
        }
        assertThat(time.sleepsMs).startsWith(0L, 100L, 100L);
    }

    @ParameterizedTest
    @CsvSource({"file:%s", "crypto+file:%s", "crypto:file:%s", "concat:%s", "%s"})
    void aPlaylistCannotLeadToALocalFile(String link) throws Exception {
        Clips.make(folder, 1, "local.ts");
        byte[] playlist = ("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n" + link.formatted(folder.resolve("local.ts"))
                        + "\n#EXT-X-ENDLIST\n")
                .getBytes(UTF_8);
        try (WebServer server = new WebServer(exchange -> WebServer.send(exchange, playlist))) {
            assertThatThrownBy(() -> open(server.url("/a.m3u8"), false).next()).hasMessageContaining("cannot read");
        }
    }

    private static byte[] livePlaylist(int segments, boolean ended) {
        StringBuilder text = new StringBuilder("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n");
        IntStream.range(0, segments).forEach(i -> text.append("#EXTINF:1,\na" + i + ".ts\n"));
        return (text + (ended ? "#EXT-X-ENDLIST\n" : "")).getBytes(UTF_8);
    }

    @Test
    void liveHlsStartsNearItsEndRepeatsNothingAfterAFailureAndEndsWithItsPlaylist() throws Exception {
        Clips.make(folder, 6, HLS + "a.m3u8");
        AtomicInteger loads = new AtomicInteger();
        try (WebServer server = new WebServer(exchange -> {
                    if (!exchange.getRequestURI().getPath().endsWith("m3u8")) {
                        WebServer.files(folder, Style.LENGTH).handle(exchange);
                        return;
                    }
                    switch (loads.incrementAndGet()) {
                        case 1, 4 -> WebServer.send(exchange, livePlaylist(4, false));
                        case 2, 3 -> exchange.sendResponseHeaders(503, -1);
                        case 5 -> WebServer.send(exchange, livePlaylist(5, false));
                        default -> WebServer.send(exchange, livePlaylist(6, true));
                    }
                });
                Source source = open(server.url("/a.m3u8"), false)) {
            assertThat(Stream.generate(source::next).takeWhile(shot -> shot != null))
                    .hasSizeBetween(39, 40);
            assertThat(source.isLive()).isTrue();
            assertThat(server.requests)
                    .filteredOn(target -> target.endsWith(".ts"))
                    .containsExactly("/a2.ts", "/a3.ts", "/a4.ts", "/a5.ts");
        }
    }

    @Test
    void aSnapshotIsPolledAtItsRate() throws Exception {
        byte[] jpeg = WebServer.jpeg();
        FakeTimeSource time = new FakeTimeSource();
        try (WebServer server = new WebServer(exchange -> WebServer.send(exchange, jpeg, Style.RANGES, 1 << 30))) {
            Address address = Address.parse(server.url("/snap.jpg"));
            try (Source source = new HttpConnector(
                            address, Clips.camera("door"), Trust.SYSTEM, Duration.ofSeconds(10), 4, time)
                    .connect(address.interpretations().get(0))) {
                assertThat(Stream.generate(source::next).limit(4)).allMatch(shot -> Arrays.equals(shot.image(), jpeg));
                assertThat(source.isLive()).isTrue();
            }
            assertThat(server.requests).hasSize(4);
        }
        assertThat(time.sleepsMs).containsExactly(250L, 250L, 250L);
    }

    @Test
    void jpegsWithNothingBetweenThemAreAStreamThatIsReconnected() throws IOException {
        byte[] jpeg = WebServer.jpeg();
        try (WebServer server = new WebServer(exchange -> {
                    exchange.getResponseHeaders().add("Content-Type", "image/jpeg");
                    exchange.sendResponseHeaders(200, 0);
                    for (int i = 0; i < 10; i++) {
                        exchange.getResponseBody().write(jpeg);
                    }
                });
                Source source = open(server.url("/video"), false)) {
            assertThat(Stream.generate(source::next).limit(15)).doesNotContainNull();
            assertThat(source.isLive()).isTrue();
            assertThat(server.requests).hasSize(2);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "b.ts, http://cam/x/y/b.ts",
        "../b.ts?k=[1], http://cam/x/b.ts?k=[1]",
        "/b.ts, http://cam/b.ts",
        "?n=2, http://cam/x/y/a.m3u8?n=2",
        "//other/b.ts, http://other/b.ts",
        "https://other/b.ts, https://other/b.ts"
    })
    void aLinkIsResolvedAgainstItsPage(String link, String expected) {
        assertThat(HttpSession.resolve("http://cam/x/y/a.m3u8?p=/q", link)).isEqualTo(expected);
    }
}
