package dev.saccade.ingest.source.video;

import static dev.saccade.ingest.source.video.PacketSourceTest.packets;
import static dev.saccade.ingest.source.video.Shown.decode;
import static dev.saccade.ingest.source.video.Shown.fates;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.VideoPacket;
import dev.saccade.protocol.FrameHeaders;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Video with losses: a frame has its true picture, one that is marked as damaged, or none. */
@Tag("slow")
class DamagedVideoTest {
    private static final String X264 = "-c:v libx264 -x264-params keyint=12:scenecut=0:b-adapt=0:";
    private static final String X265 = "-c:v libx265 -x265-params log-level=none:keyint=12:scenecut=0:b-adapt=0:";
    private static final String H264 = X264 + "bframes=0";
    private static final String H264_B = X264 + "bframes=3";
    private static final String H265 = X265 + "bframes=0:open-gop=0";
    private static final String H265_B = X265 + "bframes=3";

    @TempDir
    static Path folder;

    /** Each is encoded only once. */
    private static Path clip(String arguments, String suffix) throws Exception {
        String name = "clip" + arguments.hashCode() + suffix;
        if (!Files.exists(folder.resolve(name))) {
            Clips.ffmpeg(folder, "-f lavfi -i testsrc2=s=160x120:r=10 -t 4 -pix_fmt yuv420p " + arguments + " " + name);
        }
        return folder.resolve(name);
    }

    /** A bare stream of these frames. */
    private Path write(List<SourceFrame> frames) throws Exception {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        frames.forEach(frame -> stream.writeBytes(frame.image()));
        return Files.write(folder.resolve("written." + frames.get(0).packet().codec()), stream.toByteArray());
    }

    private static SourceFrame with(SourceFrame frame, byte[] data, Long sequence) {
        VideoPacket old = frame.packet();
        return frame.withPacket(
                new VideoPacket(old.codec(), data, old.keyFrame(), sequence, old.decodeOnly(), old.format()));
    }

    /** The frame without a fifth of its slice data, from a fraction of the way through. */
    private static SourceFrame withHole(SourceFrame frame, double where) {
        byte[] data = frame.image();
        int start = frame.packet()
                        .accessUnit()
                        .first(AccessUnit.Kind.SLICE)
                        .orElseThrow()
                        .start()
                + 16;
        int length = (data.length - start) / 5;
        int at = start + (int) (where * (data.length - start - length));
        byte[] rest = Arrays.copyOf(data, data.length - length);
        System.arraycopy(data, at + length, rest, at, rest.length - at);
        return with(frame, rest, frame.packet().sequence());
    }

    /** The frame as ingest gives it when the transport has shown a loss. */
    private static SourceFrame reported(SourceFrame frame) {
        VideoPacket old = frame.packet();
        return frame.withPacket(
                new VideoPacket(old.codec(), old.data(), old.keyFrame(), old.sequence(), false, true, old.format()));
    }

    private static List<String> wholePictures(List<Shown> shown) {
        return shown.stream().filter(Shown::isWhole).map(Shown::toString).toList();
    }

    /** As {@link Shown#fates}, for a file that is decoded at ingest. A frame that is left out counts as failed. */
    static String fatesAsJpeg(Path file, int frames) {
        char[] fates = "x".repeat(frames).toCharArray();
        CameraSpec camera = Clips.camera("a");
        camera.switchToJpeg();
        try (Source source = VideoSources.open(camera, "a", DemuxerInput.file(file))) {
            for (SourceFrame frame = source.next(); frame != null; frame = source.next()) {
                boolean damaged =
                        frame.others().stream().anyMatch(other -> other.name().equals(FrameHeaders.DAMAGED));
                fates[frame.number().intValue()] = damaged ? 'd' : '.';
            }
        } catch (SourceException e) {
            return new String(fates) + "!";
        }
        return new String(fates);
    }

    @ParameterizedTest
    @CsvSource({
        H264_B + ", true",
        H264_B + ":open-gop=1, true",
        H265_B + ", true",
        H264 + ":intra-refresh=1, true",
        H264_B + ", false",
        H265_B + ", false"
    })
    void afterALostPacketNoUnmarkedPictureIsWrongAndDecodingRecovers(String encoding, boolean numbered)
            throws Exception {
        List<SourceFrame> frames = packets(clip(encoding, "a.mp4"));
        List<String> truth = wholePictures(decode(frames));
        for (int lost = 0; lost < 11; lost++) {
            List<SourceFrame> rest = new ArrayList<>(frames);
            rest.remove(lost);
            if (!numbered) {
                rest.replaceAll(frame -> with(frame, frame.image(), null));
            }
            assertThat(wholePictures(decode(rest)))
                    .as("without packet %d", lost)
                    .isSubsetOf(truth)
                    .containsSequence(truth.subList(24, 40));
        }
    }

    @ParameterizedTest
    @CsvSource({
        H264 + ", 15, 1, ...............dddddddd................",
        H264 + ", 14, 8, ..............dd................",
        H264 + ", 13, 9, .............xx................",
        H265 + ", 15, 1, ...............xxxxxxxx................"
    })
    void aFewLostFramesAreConcealedOnlyInH264(String encoding, int first, int count, String expected) throws Exception {
        List<SourceFrame> frames = packets(clip(encoding, "a.mp4"));
        frames.subList(first, first + count).clear();
        assertThat(fates(decode(frames))).isEqualTo(expected);
        Path file = write(frames);
        assertThat(fates(decode(packets(file)))).isEqualTo(expected);
        assertThat(fatesAsJpeg(file, frames.size()))
                .isEqualTo(encoding.equals(H264) ? expected.replace('x', 'd') : expected + "!");
    }

    @Test
    void aLostIdrFrameIsNoticedWithoutSequenceNumbers() throws Exception {
        List<SourceFrame> frames = packets(clip(H264, "a.mp4"));
        frames.remove(12);
        frames.replaceAll(frame -> with(frame, frame.image(), null));
        assertThat(fates(decode(frames))).matches("\\.{12}[dx]{11}\\.{16}");
    }

    @ParameterizedTest
    @CsvSource({
        H264 + ", 15, ...............ddddddddd................",
        H264 + ", 12, ............dddddddddddd................",
        H264 + ", 0, xxxxxxxxxxxx............................",
        H265 + ", 12, ............xxxxxxxxxxxx................",
        H265 + ":wpp=0, 0, xxxxxxxxxxxx............................"
    })
    void aHoleSpoilsOnlyItsGroupOfPictures(String encoding, int packet, String expected) throws Exception {
        List<SourceFrame> frames = packets(clip(encoding, "a.mp4"));
        for (double where : new double[] {0.1, 0.4, 0.7}) {
            List<SourceFrame> holed = new ArrayList<>(frames);
            holed.set(packet, withHole(frames.get(packet), where));
            assertThat(fates(decode(packets(write(holed))))).as("at %s", where).isEqualTo(expected);
        }
    }

    @Test
    void theBFramesThatComeOutBeforeADamagedFrameAreMarkedToo() throws Exception {
        List<SourceFrame> frames = packets(clip(H264_B, "a.mp4"));
        assertThat(frames.get(13).number()).isEqualTo(16);
        frames.set(13, with(frames.get(13), Arrays.copyOf(frames.get(13).image(), 300), 13L));
        assertThat(fates(decode(frames))).isEqualTo(".".repeat(13) + "d".repeat(11) + ".".repeat(16));
    }

    @Test
    void oneReportedHoleInH265IsConcealedAndASecondIsNot() throws Exception {
        List<SourceFrame> frames = packets(clip(H265, "a.mp4"));
        IntStream.of(14, 18).forEach(at -> frames.set(at, reported(withHole(frames.get(at), 0.5))));
        assertThat(fates(decode(frames))).isEqualTo(".".repeat(14) + "ddddxxxxxx" + ".".repeat(16));
    }

    @Test
    void aMissingSliceOfH265IsFound() throws Exception {
        List<SourceFrame> frames = packets(clip(H265 + ":ctu=16:slices=4", "a.mp4"));
        byte[] data = frames.get(15).image();
        int lastSlice = IntStream.range(0, data.length - 2)
                .filter(at -> data[at] == 0 && data[at + 1] == 0 && data[at + 2] == 1)
                .max()
                .orElseThrow();
        frames.set(15, with(frames.get(15), Arrays.copyOf(data, lastSlice), 15L));
        assertThat(fates(decode(frames))).isEqualTo(".".repeat(15) + "x".repeat(9) + ".".repeat(16));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ":lossless=1",
                ":qp=51:hash=1:aud=1",
                ":bitrate=2000:vbv-maxrate=2000:vbv-bufsize=2000:strict-cbr=1:hrd=1",
                ":slices=2:ctu=32 -vf pad=162:250 -pix_fmt yuv444p12le"
            })
    void cleanH265RaisesNoAlarm(String settings) throws Exception {
        assertThat(fates(decode(packets(clip(H265_B + settings + " -preset ultrafast -frames:v 14", "a.hevc")))))
                .isEqualTo(".".repeat(14));
    }

    /** A restarted processor and the sink decode from a picture's restart point, with none of the decoder's past. */
    @ParameterizedTest
    @ValueSource(strings = {H264, H264_B, H264_B + ":open-gop=1", H264 + ":intra-refresh=1", H265, H265_B})
    void everyPictureOfDamagedVideoIsMadeAgainFromItsRestartPoint(String encoding) throws Exception {
        List<SourceFrame> clean = packets(clip(encoding, "a.mp4"));
        Random random = new Random(1);
        for (int trial = 0; trial < 10; trial++) {
            List<SourceFrame> frames = new ArrayList<>(clean);
            for (int loss = 0; loss < 3; loss++) {
                int at = random.nextInt(1, frames.size());
                if (random.nextBoolean() && frames.get(at).image().length > 100) {
                    frames.set(at, reported(withHole(frames.get(at), random.nextDouble())));
                } else {
                    frames.remove(at);
                }
            }
            assertRepeatable(frames);
        }
    }

    private static void assertRepeatable(List<SourceFrame> frames) {
        List<Shown> shown = decode(frames);
        for (long start : shown.stream()
                .mapToLong(Shown::restartId)
                .filter(id -> id > 0)
                .distinct()
                .toArray()) {
            assertThat(decode(frames.subList((int) start, frames.size())))
                    .map(frame -> frame + " " + frame.damaged())
                    .containsAll(shown.stream()
                            .filter(frame -> frame.restartId() >= start)
                            .map(frame -> frame + " " + frame.damaged())
                            .toList());
        }
    }

    @Test
    void h265ThatIsJoinedInAGradualRefreshGivesMarkedPicturesOnceItHasPassed() throws Exception {
        Path file = clip(H265 + ":intra-refresh=1:repeat-headers=1:ctu=16", "a.hevc");
        List<SourceFrame> frames = packets(file);
        assertThat(fates(decode(frames))).isEqualTo(".".repeat(40));
        Path joined = write(frames.subList(9, 40));
        String expected = "x".repeat(3 + 12) + "d".repeat(16);
        assertThat(fates(decode(packets(joined)))).isEqualTo(expected);
        assertThat(fatesAsJpeg(joined, 31)).isEqualTo(expected);
        assertRepeatable(packets(joined));
    }

    @Test
    void repeatedParameterSetsWithNoRefreshGiveNoGreyPictures() throws Exception {
        List<SourceFrame> frames = packets(clip(H265 + ":keyint=999", "a.hevc"));
        int sliceStart = frames.get(0)
                        .packet()
                        .accessUnit()
                        .first(AccessUnit.Kind.SLICE)
                        .orElseThrow()
                        .start()
                - 3;
        for (int i = 5; i < 40; i += 10) {
            byte[] slice = frames.get(i).image();
            byte[] data = Arrays.copyOf(frames.get(0).image(), sliceStart + slice.length);
            System.arraycopy(slice, 0, data, sliceStart, slice.length);
            frames.set(i, with(frames.get(i), data, null));
        }
        assertThat(fates(decode(packets(write(frames.subList(5, 40)))))).isEqualTo("x".repeat(35));
    }

    @ParameterizedTest
    @CsvSource({H264_B + ", 0", H264_B + ", -1", H265_B + ", -1"})
    void anUnreadablePacketKeepsItsNumber(String encoding, byte filling) throws Exception {
        List<SourceFrame> clean = packets(clip(encoding, "a.mp4"));
        byte[] bytes = Files.readAllBytes(clip(encoding, "a.mp4"));
        byte[] lost = clean.get(5).image();
        int at = IntStream.range(0, bytes.length - lost.length)
                .filter(i -> Arrays.equals(bytes, i + 4, i + lost.length, lost, 4, lost.length))
                .findFirst()
                .orElseThrow();
        Arrays.fill(bytes, at, at + lost.length, filling);
        Path file = Files.write(folder.resolve("overwritten.mp4"), bytes);
        List<SourceFrame> frames = packetsBeforeFailure(file, "a gave 39 good frames, and 1 that could not be decoded");
        assertThat(frames)
                .map(SourceFrame::number)
                .isEqualTo(clean.stream().map(SourceFrame::number).toList());
        assertThat(wholePictures(decode(frames)))
                .isSubsetOf(wholePictures(decode(clean)))
                .hasSizeGreaterThan(24);
        assertThat(fatesAsJpeg(file, 40)).matches("\\.{5}[dx]{7}\\.{28}!");
    }

    /** The packets of a file whose reading must end in an error with these words. */
    static List<SourceFrame> packetsBeforeFailure(Path file, String message) {
        List<SourceFrame> frames = new ArrayList<>();
        try (Source source = VideoSources.open(Clips.camera("a"), "a", DemuxerInput.file(file))) {
            assertThatThrownBy(() -> Stream.generate(source::next)
                            .takeWhile(Objects::nonNull)
                            .forEach(frames::add))
                    .hasMessageContaining(message);
        }
        return frames;
    }
}
