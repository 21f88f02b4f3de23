package dev.saccade.ingest.source.video;

import static dev.saccade.ingest.source.video.Shown.decode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.FakeTimeSource;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.ReconnectingSource;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.BgrImage;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.Decoded;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamDecoder;
import dev.saccade.net.Trust;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Packets from a source through {@link StreamDecoder}, against what FFmpeg makes of the file. */
class PacketSourceTest {
    private static final String INPUT = "-f lavfi -i testsrc2=s=160x120:r=10 -t 4 -pix_fmt yuv420p ";
    private static final String H264 = "-c:v libx264 -x264-params keyint=12:scenecut=0:b-adapt=0:bframes=3";
    private static final String H265 =
            "-c:v libx265 -x265-params log-level=none:keyint=12:scenecut=0:b-adapt=0:bframes=3";
    private static final String NO_B = "-c:v libx264 -x264-params keyint=12:scenecut=0:bframes=0";

    @TempDir
    Path folder;

    private Path clip(String arguments, String name) throws Exception {
        Clips.ffmpeg(folder, INPUT + arguments + " " + name);
        return folder.resolve(name);
    }

    static List<SourceFrame> read(Path file, Sources.Selection selection) {
        try (Source source = new Sources(
                        List.of(), List.of(), false, selection, Duration.ofSeconds(1), "tcp", Trust.SYSTEM, false)
                .open(List.of(file.toString()))
                .get(0)) {
            return all(source);
        }
    }

    static List<SourceFrame> all(Source source) {
        return new ArrayList<>(
                Stream.generate(source::next).takeWhile(Objects::nonNull).toList());
    }

    static List<SourceFrame> packets(Path file) {
        return read(file, new Sources.Selection(null, Long.MAX_VALUE, FrameFormat.AUTO));
    }

    private static List<String> texts(Stream<Shown> shown) {
        return shown.map(Shown::toString).toList();
    }

    private static void assertSameAsDecodedAtIngest(Path file) {
        List<Shown> shown = decode(packets(file));
        List<SourceFrame> images;
        try (Source plain = new DecodedVideoSource(Clips.camera("a"), "a", new Demuxer(DemuxerInput.file(file)))) {
            images = all(plain);
        }
        assertThat(shown).allMatch(Shown::isWhole);
        assertThat(read(file, Sources.IMAGES.selection()))
                .map(frame -> frame.number() + " " + Arrays.hashCode(frame.image()) + frame.others())
                .isEqualTo(images.stream()
                        .map(frame -> frame.number() + " " + Arrays.hashCode(frame.image()) + "[]")
                        .toList());
        assertThat(shown)
                .map(Shown::number)
                .isEqualTo(images.stream().map(SourceFrame::number).toList());
        for (int i = 0; i < shown.size(); i++) {
            Shown frame = shown.get(i);
            assertThat(frame.captureNs())
                    .as("time %d", i)
                    .isEqualTo(images.get(i).captureNs());
            assertThat(ImageCodec.encodeJpeg(frame.width(), frame.height(), frame.pixels()))
                    .as("frame %d", i)
                    .isEqualTo(images.get(i).image());
        }
    }

    @ParameterizedTest
    @CsvSource({
        H264 + ", a.mp4",
        H264 + ":open-gop=1, a.ts",
        H264 + ", a.h264",
        H264 + ", a.avi",
        NO_B + ":intra-refresh=1, a.flv",
        H264 + " -aspect 8:3 -color_range pc, a.mkv",
        H265 + ", a.mp4",
        H265 + ":temporal-layers=1 -pix_fmt yuv420p10le, a.hevc"
    })
    void packetsGiveTheSamePicturesNumbersAndTimesAsDecodingAtIngest(String encoding, String name) throws Exception {
        assertSameAsDecodedAtIngest(clip(encoding, name));
    }

    @ParameterizedTest
    @ValueSource(strings = {H264, H264 + ":open-gop=1", H265})
    void aFileThatWasCutWithoutEncodingShowsWhatAPlayerShows(String encoding) throws Exception {
        clip(encoding, "a.mp4");
        Clips.ffmpeg(folder, "-ss 1.5 -i a.mp4 -c copy -metadata:s:v rotate=90 edit-list.mp4");
        assertSameAsDecodedAtIngest(folder.resolve("edit-list.mp4"));
        Clips.ffmpeg(folder, "-i a.mp4 -ss 0.5 -c copy from-key-frame.mkv");
        assertSameAsDecodedAtIngest(folder.resolve("from-key-frame.mkv"));
    }

    @Test
    void aRotationThatAKeyFrameStatesHoldsForItsGroupOfPictures() throws Exception {
        clip(H264, "a.mp4");
        Clips.ffmpeg(
                folder,
                "-i a.mp4 -c copy -frames:v 12 -bsf:v h264_metadata=display_orientation=insert:rotate=90 b.mp4");
        assertThat(decode(packets(folder.resolve("b.mp4"))))
                .map(Shown::width)
                .hasSize(12)
                .containsOnly(120);
        assertSameAsDecodedAtIngest(folder.resolve("b.mp4"));
    }

    @Test
    void aChangeOfSizeLosesNoFrame() throws Exception {
        Path joined = clip(H264, "a.h264");
        Files.write(joined, Files.readAllBytes(clip(H264 + " -s 96x64", "b.h264")), StandardOpenOption.APPEND);
        assertThat(decode(packets(joined)))
                .map(frame -> frame.number() + " " + frame.width())
                .isEqualTo(IntStream.range(0, 80)
                        .mapToObj(i -> i + " " + (i < 40 ? 160 : 96))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"-c:v mpeg4", H264 + ":interlaced=1"})
    void otherCodecsAndInterlacedVideoAreGivenAsJpeg(String encoding) throws Exception {
        assertThat(packets(clip(encoding, "a.ts")))
                .hasSize(40)
                .allMatch(frame ->
                        frame.packet() == null && BgrImage.decode(frame.image()).width() == 160);
    }

    @ParameterizedTest
    @ValueSource(strings = {H264, H264 + ":open-gop=1", H265, NO_B})
    void aRateAndALimitSelectFramesInDisplayOrderAndNeedFewerPackets(String encoding) throws Exception {
        Path file = clip(encoding, "a.mp4");
        List<Shown> all = decode(packets(file));
        List<SourceFrame> thinned = read(file, new Sources.Selection(2.0, Long.MAX_VALUE, FrameFormat.AUTO));
        assertThat(texts(decode(thinned).stream()))
                .isEqualTo(texts(all.stream().filter(frame -> frame.number() % 5 == 0)));
        assertThat(thinned).hasSizeLessThan(33);
        assertThat(read(file, new Sources.Selection(2.0, Long.MAX_VALUE, FrameFormat.JPEG)))
                .map(SourceFrame::number)
                .containsExactly(0L, 5L, 10L, 15L, 20L, 25L, 30L, 35L);
        assertThat(texts(decode(read(file, new Sources.Selection(null, 2, FrameFormat.AUTO))).stream()))
                .isEqualTo(texts(all.stream().limit(2)));
    }

    @ParameterizedTest
    @ValueSource(strings = {H264, H265, NO_B})
    void aLiveStreamIsPutInOrderWithoutLookingFarAhead(String encoding) throws Exception {
        Path file = clip(encoding, "a.ts");
        DemuxerInput live = DemuxerInput.stream("file:" + file, null, "file", Duration.ofSeconds(10));
        try (Source source = VideoSources.open(Clips.camera("door"), "door", live)) {
            List<Shown> shown = decode(all(source));
            assertThat(shown)
                    .map(Shown::number)
                    .isEqualTo(LongStream.range(0, 40).boxed().toList());
            assertThat(shown).map(Shown::captureNs).isSorted();
        }
    }

    @Test
    void packetsAreDueEvenlyThoughTheirCaptureTimesAreOutOfOrder() throws Exception {
        List<SourceFrame> frames = packets(clip(H264, "a.mp4"));
        assertThat(frames.get(1).captureNs()).isEqualTo(400_000_000L);
        assertThat(frames)
                .map(SourceFrame::dueNs)
                .isEqualTo(
                        LongStream.range(0, 40).mapToObj(i -> i * 100_000_000).toList());
    }

    @Test
    void parameterSetsOfSeveralIdsThatComeOnlyOnceAreAllRepeated() throws Exception {
        List<SourceFrame> video = packets(clip(NO_B, "a.mp4"));
        List<AccessUnit.Unit> unused = packets(clip(NO_B + ":sps-id=1 -s 96x64", "b.mp4"))
                .get(0)
                .packet()
                .accessUnit()
                .units();
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (SourceFrame frame : video) {
            List<AccessUnit.Unit> units =
                    new ArrayList<>(frame.packet().accessUnit().units());
            if (frame.number() == 0) {
                units.addAll(
                        units.size() - 1,
                        unused.stream()
                                .filter(unit -> unit.kind().isParameterSet())
                                .toList());
            } else {
                units.removeIf(unit -> unit.kind().isParameterSet());
            }
            for (AccessUnit.Unit unit : units) {
                stream.writeBytes(new byte[] {0, 0, 0, 1});
                stream.writeBytes(unit.bytes());
            }
        }
        List<SourceFrame> frames = packets(Files.write(folder.resolve("once.h264"), stream.toByteArray()));
        assertThat(texts(decode(frames.subList(12, 40)).stream()))
                .isEqualTo(texts(decode(video).stream().skip(12)));
    }

    @ParameterizedTest
    @ValueSource(strings = {H265, H265 + ":temporal-layers=1"})
    void theIdsOfH265ParameterSetsAreFound(String encoding) throws Exception {
        assertThat(packets(clip(encoding, "a.mp4")).get(0).packet().accessUnit().units())
                .filteredOn(unit -> unit.kind().isParameterSet())
                .map(AccessUnit.Unit::parameterSetId)
                .containsExactly(0, 0, 0);
    }

    @Test
    void aLiveCameraWithOneKeyFrameIsDecodedAtIngestFromItsNextConnection() throws Exception {
        Clips.ffmpeg(
                folder,
                "-f lavfi -i color=s=32x32 -frames:v 3700 -c:v libx264 -preset ultrafast -x264-params keyint=infinite a.ts");
        DemuxerInput live = DemuxerInput.stream("file:" + folder.resolve("a.ts"), null, "file", Duration.ofSeconds(10));
        CameraSpec camera = Clips.camera("door");
        try (Source source = new ReconnectingSource(
                "door", () -> VideoSources.open(camera, "door", live), Duration.ofSeconds(5), new FakeTimeSource())) {
            List<SourceFrame> frames = Stream.generate(source::next).limit(3610).toList();
            assertThat(frames)
                    .map(SourceFrame::number)
                    .isEqualTo(LongStream.range(0, 3610).boxed().toList());
            assertThat(frames.get(3600).packet()).isNotNull();
            assertThat(frames.get(3609).packet()).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-color_range pc", "-colorspace bt709"})
    void shrinkingFromYuvGivesTheColoursOfConvertingFirst(String colour) throws Exception {
        Clips.ffmpeg(
                folder, ("-f lavfi -i color=0xC04080:s=322x242 -frames:v 1 -c:v libx264 " + colour).strip() + " a.mp4");
        try (StreamDecoder decoder = new StreamDecoder();
                PictureScaler scaler = new PictureScaler()) {
            List<Decoded> results = new ArrayList<>(
                    decoder.decode(0, packets(folder.resolve("a.mp4")).get(0).packet()));
            results.addAll(decoder.drain());
            try (Picture picture = ((Decoded.Success) results.get(0)).picture()) {
                byte[] full = new byte[3 * 322 * 242];
                byte[] small = new byte[3 * 37 * 29];
                scaler.toBgr(picture, 322, 242, full);
                scaler.toBgr(picture, 37, 29, small);
                for (int i = 0; i < small.length; i++) {
                    assertThat(Math.abs((small[i] & 255) - (full[i % 3] & 255))).isLessThanOrEqualTo(3);
                }
            }
        }
    }
}
