package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.BgrImage;
import dev.saccade.media.ImageHeader;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ordinary media, against what FFmpeg's own command shows. */
@Tag("slow")
class MediaTest {
    @TempDir
    Path folder;

    private Path make(String name, String options) throws Exception {
        Needs.run(Stream.of(
                        List.of(
                                Needs.program("ffmpeg"),
                                "-v",
                                "error",
                                "-f",
                                "lavfi",
                                "-i",
                                "testsrc2=s=160x120:r=10:d=3"),
                        List.of(options.split(" ", -1)),
                        List.of(folder.resolve(name)))
                .flatMap(List::stream)
                .toArray());
        return folder.resolve(name);
    }

    /** Compares the first frame, as the engine sees it, with FFmpeg's. */
    private void assertShownAsAPlayerWould(Path file, SourceFrame first) throws Exception {
        BufferedImage expected = ImageIO.read(new ByteArrayInputStream(Needs.run(
                Needs.program("ffmpeg"),
                "-v",
                "error",
                "-i",
                file,
                "-frames:v",
                1,
                "-vf",
                "scale='round(iw*if(gt(sar,1.01),sar,1))':ih,format=bgr24",
                "-c:v",
                "bmp",
                "-f",
                "image2pipe",
                "-")));
        BgrImage frame = BgrImage.decode(first.image());
        Size size = new Size(frame.width(), frame.height());
        assertThat(size).isEqualTo(new Size(expected.getWidth(), expected.getHeight()));
        byte[] actual = frame.pixels();
        assertThat(IntStream.range(0, 3 * size.area())
                        .map(at -> Math.abs((actual[at] & 255)
                                - (expected.getRGB(at / 3 % size.width(), at / 3 / size.width()) >> (8 * (at % 3))
                                        & 255)))
                        .average()
                        .orElseThrow())
                .isLessThan(6);
    }

    @ParameterizedTest
    @CsvSource({
        "awkward/rot90_hevc8_fullrange.mp4, 3",
        "awkward/sar_2x1.mp4, 150",
        "awkward/vfr_android.mp4, 7",
        "awkward/odd_161x121_vp9.webm, 0",
        "awkward/exif_orientation_6.jpg, 1",
        "awkward/grey.jpg, 1",
        "awkward/palette.png, 1",
        "clips/dashcam_city.mp4, 567",
        "clips/highway_bridge_jitter.mp4, 570",
        "clips/indoor_kitchen.mjpeg, 104",
        "clips/webcam_person.mkv, 109"
    })
    void realFilesComeOutAsAPlayerShowsThem(String name, int frames) throws Exception {
        Path file = Needs.shared("data/" + name);
        List<SourceFrame> shots = Street.read(file);
        assertThat(shots)
                .hasSizeBetween(Math.max(1, frames), frames == 0 ? 1000 : frames)
                .map(SourceFrame::captureNs)
                .isSorted()
                .doesNotHaveDuplicates();
        assertShownAsAPlayerWould(file, shots.get(0));
    }

    @ParameterizedTest
    @CsvSource({
        "ten-bit.mkv, -pix_fmt yuv420p10le",
        "grey.mkv, -pix_fmt gray -c:v ffv1",
        "alpha.mov, -pix_fmt rgba -c:v png",
        "raw.h264, -pix_fmt yuv420p",
        "interlaced.ts, -flags +ildct+ilme -c:v mpeg2video",
        "a b:c%d.mp4, -pix_fmt yuv444p"
    })
    void otherKindsOfVideoDoToo(String name, String options) throws Exception {
        Path file = make(name, options);
        List<SourceFrame> shots = Street.read(file);
        assertThat(shots).hasSize(30).map(SourceFrame::captureNs).isSorted().doesNotHaveDuplicates();
        assertShownAsAPlayerWould(file, shots.get(0));
    }

    /** This file holds values up to 255 in 16-bit samples, so a player shows it as black. */
    @Test
    void aRealSixteenBitFileKeepsItsPicture() throws Exception {
        Path file = Needs.shared("data/awkward/grey16.png");
        Path published = Files.write(
                folder.resolve("frame.png"), Street.read(file).get(0).image());
        assertThat(ImageIO.read(published.toFile()).getType()).isEqualTo(BufferedImage.TYPE_BYTE_GRAY);
        assertThat(Street.pixels(published))
                .isEqualTo(ImageIO.read(file.toFile()).getRaster().getSamples(0, 0, 64, 64, 0, (int[]) null));
    }

    /** Encodes raw frames without loss: a bright one, and then one so dark that alone it would fit in fewer bits. */
    private List<SourceFrame> lossless(String pixelFormat, int channels, int shift, String codec) throws Exception {
        int samples = 64 * 48 * channels;
        boolean wide = pixelFormat.endsWith("le");
        ByteBuffer raw = ByteBuffer.allocate(2 * samples * (wide ? 2 : 1)).order(ByteOrder.LITTLE_ENDIAN);
        Random random = new Random(1);
        for (int at = 0; at < 2 * samples; at++) {
            int value = random.nextInt(at < samples ? 256 : 10) << shift;
            if (wide) {
                raw.putShort((short) value);
            } else {
                raw.put((byte) value);
            }
        }
        Path input = Files.write(folder.resolve("raw"), raw.array());
        Path video = folder.resolve(pixelFormat + ".mkv");
        Needs.run(
                Needs.program("ffmpeg"),
                "-v",
                "error",
                "-f",
                "rawvideo",
                "-s",
                "64x48",
                "-pix_fmt",
                pixelFormat,
                "-i",
                input,
                "-c:v",
                codec,
                video);
        return Street.read(video);
    }

    @ParameterizedTest
    @CsvSource({
        "gray16le, 4, gray, 1, ffv1",
        "gray16le, 8, gray, 1, png",
        "gray12le, 4, gray, 1, ffv1",
        "rgb48le, 2, rgb24, 3, png",
        "rgb48le, 4, rgb24, 3, ffv1"
    })
    void videoOfOverEightBitsGivesTheFramesOfItsEightBitTwin(
            String format, int shift, String twin, int channels, String codec) throws Exception {
        assertThat(lossless(format, channels, shift, codec))
                .hasSize(2)
                .map(SourceFrame::image)
                .containsExactlyElementsOf(lossless(twin, channels, 0, codec).stream()
                        .map(SourceFrame::image)
                        .toList());
    }

    @Test
    void aSizeMayChangeInMidStream() throws Exception {
        Path joined = Files.write(
                make("one.h264", "-pix_fmt yuv420p"),
                Files.readAllBytes(make("two.h264", "-s 320x240")),
                StandardOpenOption.APPEND);
        assertThat(Street.read(joined))
                .hasSize(60)
                .map(shot -> ImageHeader.read(shot.image()))
                .map(header -> new Size(header.width(), header.height()))
                .startsWith(new Size(160, 120))
                .endsWith(new Size(320, 240));
    }

    @ParameterizedTest
    @CsvSource({"cut.mp4, -movflags faststart", "cut.mkv, -g 5"})
    void aTruncatedFileGivesItsGoodFramesAndThenAMessage(String name, String options) throws Exception {
        Path file = make(name, options);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) / 2));
        List<SourceFrame> shots = new ArrayList<>();
        assertThatThrownBy(() -> Street.read(file, shots))
                .isInstanceOf(SourceException.class)
                .hasMessageContaining(name + " is cut short");
        assertThat(shots).hasSizeBetween(3, 25);
    }

    @Test
    void everySharedCardRuns() throws IOException {
        Picture picture = new Drive(1, 480, 360).at(0);
        for (Path card : Street.listed(Needs.shared("data/models"), ".json")) {
            try (Network network = OnnxNetwork.load(card, Compute.ONE_CORE);
                    Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
                CameraState camera = new CameraState("test");
                for (int frame = 0; frame < 3; frame++) {
                    byte[] labels = segmenter
                            .segment(camera, new Size(480, 360), picture.bgr(), Budget.parse("50%"))
                            .labels();
                    assertThat(IntStream.range(0, 480 * 360)
                                    .map(at -> labels[at] & 255)
                                    .max()
                                    .orElseThrow())
                            .as(card.toString())
                            .isLessThan(network.info().classes().size());
                }
            }
        }
    }
}
