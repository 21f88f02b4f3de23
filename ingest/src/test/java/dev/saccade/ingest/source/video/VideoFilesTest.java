package dev.saccade.ingest.source.video;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Frames;
import dev.saccade.ingest.source.HeifWriter;
import dev.saccade.ingest.source.TrackChoice;
import dev.saccade.ingest.source.WebServer;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.ImageHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files with several video tracks, and files with no index. */
@Timeout(60)
class VideoFilesTest {
    @TempDir
    static Path folder;

    /** The front camera is 64 pixels wide. The rear one, of 96, has more bits and is marked as the default. */
    @BeforeAll
    static void makeClips() throws Exception {
        String cameras = " -map 0 -map 1 -c:v libx264 -preset ultrafast -disposition:v:0 0 -disposition:v:1 default ";
        String afterACover = " -map 2 -map 0 -map 1 -c:v libx264 -preset ultrafast -c:v:0 mjpeg ";
        Clips.ffmpeg(
                folder,
                "-f lavfi -i color=s=64x48:r=10:d=1 -f lavfi -i testsrc2=s=96x48:r=10:d=1"
                        + " -f lavfi -i testsrc2=s=128x48:r=25:d=0.04"
                        + cameras + "two.mp4" + cameras + "two.ts"
                        + afterACover + "thumbnail.mov" + afterACover + "thumbnail.mkv"
                        + afterACover + "-disposition:v:0 attached_pic cover.mp4"
                        + cameras + "-movflags faststart index-first.mp4"
                        + cameras + "-f hls -master_pl_name variants.m3u8 -b:v:0 10k -b:v:1 90k"
                        + " -var_stream_map v:0\tv:1 variant%v.m3u8");
    }

    private static List<Integer> widths(List<String> names, Integer... tracks) {
        return Sources.IMAGES.open(names, List.of(tracks)).stream()
                .map(Frames::all)
                .map(frames -> {
                    assertThat(frames).hasSize(10);
                    return ImageHeader.read(frames.get(0).image()).width();
                })
                .toList();
    }

    private static List<String> reportsOn(String name) {
        List<String> reports = new ArrayList<>();
        DemuxerInput input = DemuxerInput.file(folder.resolve(name)).choosing(new TrackChoice(null, reports::add));
        new Demuxer(input).close();
        new Demuxer(input).close();
        return reports;
    }

    @ParameterizedTest
    @ValueSource(strings = {"two.mp4", "two.ts", "thumbnail.mov", "thumbnail.mkv", "cover.mp4"})
    void theFirstTrackIsTakenUnlessAnotherIsChosenAndTheOthersAreNamedOnce(String name) {
        String file = folder.resolve(name).toString();
        assertThat(widths(List.of(file))).containsExactly(64);
        assertThat(widths(List.of(file, file), 2)).containsExactly(96, 96);
        assertThat(widths(List.of(file, file), 2, 1)).containsExactly(96, 64);
        assertThat(reportsOn(name)).singleElement().asString().contains("1 (h264, 64x48), 2 (h264, 96x48). Track 1");
        assertThatThrownBy(() -> widths(List.of(file), 3)).hasMessageContainingAll(name, "no video track 3", "96x48");
    }

    @Test
    void separateCommandsOnTwoTracksGetTwoCameraIds() {
        List<String> file = List.of(folder.resolve("two.mp4").toString());
        assertThat(List.of(1, 2))
                .map(track -> Frames.all(
                                Sources.PACKETS.open(file, List.of(track)).get(0))
                        .get(0)
                        .camera())
                .containsExactly("two", "two-track2");
    }

    @Test
    void aTrackIsChosenOverHttpToo() throws IOException {
        try (WebServer server = new WebServer(WebServer.files(folder, WebServer.Style.RANGES))) {
            assertThat(widths(List.of(server.url("/two.mp4"), server.url("/two.ts")), 1, 2))
                    .containsExactly(64, 96);
        }
    }

    @Test
    void aPlaylistsVariantsAreOneTrack() {
        assertThat(widths(List.of(folder.resolve("variants.m3u8").toString()))).containsExactly(96);
        assertThat(reportsOn("variants.m3u8")).isEmpty();
    }

    @Test
    void tracksThatFitNoSourceAreRefused() {
        List<String> drive = List.of(Sources.DRIVE);
        assertThatThrownBy(() -> widths(drive, 2)).hasMessageContaining("no video tracks");
        assertThatThrownBy(() -> widths(drive, 1, 1)).hasMessageContaining("--track");
        assertThatThrownBy(() -> widths(drive, 0)).hasMessageContaining("--track");
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut", "no size", "no brand", "reserved space", "cut in its index"})
    void aFileThatWasNeverFinishedIsToldSo(String form) throws IOException {
        byte[] whole = Files.readAllBytes(folder.resolve(form.equals("cut") ? "two.mp4" : "thumbnail.mov"));
        String text = new String(whole, ISO_8859_1);
        int frames = text.indexOf("mdat") - 4;
        int index = text.lastIndexOf("moov") - 4;
        byte[] file = switch (form) {
            case "cut" -> Arrays.copyOf(whole, index / 2);
            case "no size" ->
                ByteBuffer.wrap(Arrays.copyOf(whole, index)).putInt(frames, 0).array();
            case "no brand" -> Arrays.copyOfRange(whole, frames - 8, index);
            case "reserved space" ->
                ByteBuffer.allocate(index + 1008)
                        .put(whole, 0, frames)
                        .put(HeifWriter.box("free", (Object) new byte[1000]))
                        .put(whole, frames, index - frames)
                        .array();
            default -> Arrays.copyOf(Files.readAllBytes(folder.resolve("index-first.mp4")), 200);
        };
        Path unfinished = Files.write(folder.resolve("unfinished.mov"), file);
        assertThatThrownBy(() -> Frames.of(unfinished)).hasMessageContainingAll("unfinished.mov", Mp4Index.MISSING);
        for (WebServer.Style style : WebServer.Style.values()) {
            try (WebServer server = new WebServer(WebServer.files(folder, style))) {
                assertThatThrownBy(() -> widths(List.of(server.url("/unfinished.mov"))), style.name())
                        .hasMessageContaining(Mp4Index.MISSING);
            }
        }
    }

    @Test
    void aFinishedFileIsNot() {
        for (String name : List.of("two.mp4", "index-first.mp4", "two.ts")) {
            assertThat(Mp4Index.isMissing(ByteInput.of(folder.resolve(name).toFile())))
                    .isFalse();
        }
    }
}
