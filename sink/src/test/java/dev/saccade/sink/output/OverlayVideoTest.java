package dev.saccade.sink.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.media.ImageCodec;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writes overlay videos as the sink does, and reads them back as the viewer does. */
class OverlayVideoTest {
    /** The first two have the same luma, so only the chroma planes tell them apart. */
    private static final ClassList CLASSES =
            new ClassList("model", List.of("red", "green", "blue"), List.of("#ff0000", "#004c00", "#0000ff"));

    @TempDir
    Path out;

    private void runSink(int from, int to, IntFunction<byte[]> image, IntFunction<byte[]> mask) throws IOException {
        try (FileOutput output = new FileOutput(out, FileOutput.MAX_OVERLAY_SIDE, LiveSettings.DEFAULT, folder -> {})) {
            for (int frame = from; frame < to; frame++) {
                output.accept(Results.with(
                        Results.of("door", "one", frame, frame, false, image.apply(frame), mask.apply(frame)),
                        CLASSES));
            }
        }
    }

    private StoredOverlay overlay() throws IOException {
        return new StoredFolder(out.resolve("door"), timings -> {}).overlay();
    }

    /** Expects a frame to show a grey level, tinted with a colour. */
    private static void assertShows(StoredOverlay overlay, int frame, int level, int rgb) throws IOException {
        BufferedImage picture = ImageIO.read(new ByteArrayInputStream(
                overlay.jpeg(frame, FileOutput.MAX_OVERLAY_SIDE).orElseThrow()));
        int shown = picture.getRGB(picture.getWidth() / 2, picture.getHeight() / 2);
        for (int shift : List.of(0, 8, 16)) {
            assertThat((double) (shown >> shift & 255))
                    .as("frame %d, bits from %d", frame, shift)
                    .isCloseTo(0.55 * level + 0.45 * (rgb >> shift & 255), within(6.0));
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 16x16", "3, 17, 16x18", "161, 121, 162x122", "3072, 2, 3072x16", "2, 3072, 16x3072"})
    void aStillPictureFollowsItsMaskAtAnySizeAndAcrossARestart(int width, int height, String size) throws IOException {
        IntFunction<byte[]> image = frame -> Results.png(width, height, 120);
        IntFunction<byte[]> mask = frame -> Results.png(width, height, frame % 3);
        runSink(0, 4, image, mask);
        runSink(4, 7, image, mask);

        assertThat(DecodedVideo.read(out.resolve("door/overlay.mp4")))
                .hasSize(7)
                .allMatch(frame -> size.equals(frame.width() + "x" + frame.height()));
        try (StoredOverlay overlay = overlay()) {
            for (int frame : List.of(6, 0, 1, 2, 5, 4, 3)) {
                assertShows(overlay, frame, 120, Palette.rgb(CLASSES, frame % 3));
            }
        }
    }

    /** Noise is far beyond the encoder's default bit rate, and a rate control would meet that by dropping frames. */
    @Test
    void noFrameOfPureNoiseIsDropped() throws IOException {
        Random random = new Random(1);
        byte[] bgr = new byte[3 * 640 * 360];
        byte[] mask = Results.png(640, 360, 0);
        runSink(
                0,
                12,
                frame -> {
                    random.nextBytes(bgr);
                    return ImageCodec.encodeJpeg(640, 360, bgr);
                },
                frame -> mask);
        assertThat(DecodedVideo.read(out.resolve("door/overlay.mp4"))).hasSize(12);
    }

    /** Release c3f2e6b had another encoder, and an MP4 file has one set of H.264 parameters for all its frames. */
    @Test
    void aVideoOfTheEarlierEncoderStaysWholeAndGoesOnInASecondFile() throws IOException {
        IntFunction<byte[]> image = frame -> Results.png(161, 121, 20 * frame);
        IntFunction<byte[]> mask = frame -> Results.png(161, 121, 255);
        runSink(0, 3, image, mask);
        Path door = out.resolve("door");
        byte[] earlier = replaceVideoWithThatOfTheRelease(door);

        runSink(1, 5, image, mask);
        runSink(5, 7, image, mask);

        assertThat(door.resolve("overlay.mp4")).hasBinaryContent(earlier);
        assertThat(DecodedVideo.read(door.resolve("overlay-2.mp4"))).hasSize(4);
        try (StoredOverlay overlay = overlay()) {
            for (int frame = 6; frame >= 0; frame--) {
                assertShows(overlay, frame, 20 * frame, 0);
            }
        }
    }

    /** The video, and its part of the checkpoint, are as that encoder left them after the same three frames. */
    private static byte[] replaceVideoWithThatOfTheRelease(Path folder) throws IOException {
        String position = """
                {"name":"overlay.mp4","bytes":1240,"fragments":1,
                 "format":{"size":{"width":162,"height":122},"matrix":"bt709","parameters_hash":-1607499155},
                 "clock":{"ticks":18000,"period_ticks":9000,"capture_ns":200000000}}""";
        Checkpoint own = Checkpoint.readFrom(folder);
        new Checkpoint(
                        own.version(),
                        own.timings(),
                        own.stats(),
                        own.overlayOffsets(),
                        Json.read(position.getBytes(UTF_8), VideoFile.Position.class),
                        own.model())
                .writeTo(folder);
        try (InputStream in = OverlayVideoTest.class.getResourceAsStream("overlay-c3f2e6b.mp4")) {
            byte[] video = in.readAllBytes();
            Files.write(folder.resolve("overlay.mp4"), video);
            return video;
        }
    }
}
