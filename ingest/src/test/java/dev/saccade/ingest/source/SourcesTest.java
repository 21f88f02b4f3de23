package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.net.Trust;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourcesTest {
    private final Sources sources = new Sources(
            List.of(),
            List.of(),
            false,
            new Sources.Selection(10.0, Long.MAX_VALUE, FrameFormat.JPEG),
            Duration.ofSeconds(1),
            "tcp",
            Trust.SYSTEM,
            false);

    private static final RosOrigin ORIGIN = new RosOrigin(new RosHeader(5, "optical"), null, 0);

    @TempDir
    Path folder;

    @Test
    void aFolderSortsNaturallyAndPassesOverOtherFiles() throws IOException {
        List<String> ordered =
                List.of("1700000000.25.png", "1700000000.3.png", "f2.JPG", "F10.png", "f011.jpeg", "f100.BMP");
        for (String name : Stream.concat(ordered.stream(), Stream.of("notes.txt", "._f1.jpg", "Thumbs.db"))
                .toList()) {
            Files.createFile(folder.resolve(name));
        }
        Files.createDirectory(folder.resolve("old.png"));
        assertThat(ImageFiles.list(folder))
                .map(file -> file.getFileName().toString())
                .isEqualTo(ordered);
    }

    @Test
    void aFileThatCannotBeReadCostsNoOtherFrameAndIsReportedAtTheEnd() throws IOException {
        for (String name : List.of("0.png", "1.png", "2.png")) {
            Files.createFile(folder.resolve(name));
        }
        try (Source source = sources.open(List.of(folder.toString())).get(0)) {
            Files.delete(folder.resolve("1.png"));
            assertThat(List.of(source.next().number(), source.next().number())).containsExactly(0L, 2L);
            assertThatThrownBy(source::next).hasMessageContainingAll("1.png", "2 of 3 files were read");
        }
    }

    @Test
    void otherFormatsAreConvertedAndTwoSourcesOfOneNameGetTwoCameras() throws IOException {
        ImageIO.write(
                new BufferedImage(9, 7, BufferedImage.TYPE_INT_RGB),
                "bmp",
                folder.resolve("a.bmp").toFile());
        List<SourceFrame> shots =
                sources
                        .open(List.of(
                                folder.resolve("a.bmp").toString(),
                                folder.resolve("a.bmp").toString()))
                        .stream()
                        .map(Source::next)
                        .toList();
        assertThat(shots).map(SourceFrame::camera).containsExactly("a", "a-2");
        assertThat(shots.get(0).image()).startsWith(0xFF, 0xD8);
    }

    @ParameterizedTest
    @CsvSource({
        "notes.mp4, as video",
        "old.bag, rosbags-convert",
        "old.db3, not a SQLite file",
        "junk.mcap, not an MCAP file"
    })
    void aFileThatCannotBeReadIsRefusedAtOnce(String name, String cause) throws IOException {
        String file = Files.writeString(folder.resolve(name), "some text").toString();
        assertThatThrownBy(() -> sources.open(List.of(file)))
                .isInstanceOf(SourceException.class)
                .hasMessageContainingAll(name, cause);
    }

    @ParameterizedTest
    @CsvSource({"0, a.mkv", "0, a.mp4", "N, a.mkv", "N, a.ts"})
    void aRecordingWhoseTimestampsHardlyMoveIsStillTakenAtTheRate(String ticks, String name) throws Exception {
        Clips.ffmpeg(folder, "-f lavfi -i testsrc2=s=64x48:r=25 -t 2 -c:v libx264 -preset ultrafast good.mkv");
        Clips.ffmpeg(folder, "-i good.mkv -c copy -bsf:v setts=ts=" + ticks + " " + name);
        try (Source source =
                sources.open(List.of(folder.resolve(name).toString())).get(0)) {
            assertThat(Stream.generate(source::next).takeWhile(frame -> frame != null))
                    .hasSizeBetween(20, 21);
        }
    }

    @Test
    void whatIsNotThereIsNamedWithoutItsPassword() {
        assertThatThrownBy(() -> sources.open(List.of(folder.toString()))).hasMessageContaining("holds no images");
        assertThatThrownBy(() -> sources.open(List.of("gone.mp4")))
                .hasMessageContaining("no file or folder at gone.mp4");
        assertThatThrownBy(() -> sources.open(List.of("ftp://me:secret@127.0.0.1/a")))
                .hasMessageContaining("ftp://")
                .hasMessageNotContaining("secret");
    }

    /** Each row is a repeating unit of an orange picture, for even lines and then odd ones. */
    @ParameterizedTest
    @CsvSource({
        "rgb8, c86420, c86420, 3",
        "bgr8, 2064c8, 2064c8, 3",
        "rgba8, c86420ff, c86420ff, 4",
        "bgra8, 2064c8ff, 2064c8ff, 4",
        "yuv422, 5179b479, 5179b479, 2",
        "yuv422_yuy2, 795179b4, 795179b4, 2",
        "bayer_rggb8, c864, 6420, 1",
        "bayer_bggr8, 2064, 64c8, 1",
        "bayer_grbg8, 64c8, 2064, 1",
        "bayer_gbrg8, 6420, c864, 1",
        "bayer_rggb16, 00c80064, 00640020, 2",
        "mono8, 64, 64, 1",
        "mono16, 0032, 0032, 2"
    })
    void aRosImageWithPaddedRowsKeepsItsColour(String encoding, String even, String odd, int bytes) throws IOException {
        int step = 16 * bytes + 5;
        byte[] data = new byte[8 * step];
        for (int at = 0; at < data.length; at++) {
            byte[] unit = HexFormat.of().parseHex(at / step % 2 == 0 ? even : odd);
            data[at] = at % step < 16 * bytes ? unit[at % step % unit.length] : -1;
        }
        SourceFrame shot = new RosFrames(Clips::camera)
                .toFrame(
                        "/camera",
                        new RosMessage.Image(new RosHeader(5, "optical"), 8, 16, encoding, false, step, data),
                        ORIGIN);
        int[] pixel =
                ImageIO.read(new ByteArrayInputStream(shot.image())).getRaster().getPixel(9, 5, (int[]) null);
        // The mono16 picture uses 14 bits, which are stretched to the full range.
        int[] expected = encoding.equals("mono8")
                ? new int[] {100}
                : encoding.equals("mono16") ? new int[] {200} : new int[] {200, 100, 32};
        assertThat(IntStream.range(0, expected.length)).allMatch(i -> Math.abs(pixel[i] - expected[i]) < 8);
    }

    @Test
    void depthIsPassedOver() throws IOException {
        RosFrames frames = new RosFrames(Clips::camera);
        assertThat(frames.toFrame(
                        "/d", new RosMessage.Image(new RosHeader(0, ""), 1, 1, "32FC1", false, 4, new byte[4]), ORIGIN))
                .isNull();
        assertThat(frames.toFrame(
                        "/d",
                        new RosMessage.CompressedImage(new RosHeader(0, ""), "16UC1; compressedDepth png", new byte[4]),
                        ORIGIN))
                .isNull();
    }
}
