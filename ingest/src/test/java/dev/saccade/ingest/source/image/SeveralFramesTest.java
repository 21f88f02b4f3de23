package dev.saccade.ingest.source.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.Frames;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.WebServer;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.media.BgrImage;
import dev.saccade.media.ImageContent;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Animations, and TIFF files with several pages. */
@Timeout(60)
class SeveralFramesTest {
    private static final int FRAMES = 6;
    /** The formats' losses come to 2, and GIF's palette to 4; the next frame differs by 15. */
    private static final double TOLERANCE = 6;

    @TempDir
    static Path folder;

    /** A square moves over a still ground, so that the encoders store only the part that changes. */
    @BeforeAll
    static void makeAnimations() throws Exception {
        Clips.ffmpeg(
                folder,
                "-f lavfi -i color=0x2448AA:s=96x64:r=5:d=1.2[a];color=0xFCB400:s=32x32:r=5[b];"
                        + "[a][b]overlay=x=60*t:y=16:shortest=1,format=rgb24"
                        + " -start_number 0 %d.png -f apng a.png a.gif -c:v libwebp_anim -q 95 a.webp"
                        + " -c:v libwebp_anim -lossless 1 -pix_fmt bgra lossless.webp"
                        + " -pix_fmt yuv420p -cpu-used 8 -crf 10 a.avif -frames 1 still.gif -frames 1 still.webp");
        ImageWriter writer = ImageIO.getImageWritersByFormatName("tiff").next();
        try (ImageOutputStream out =
                ImageIO.createImageOutputStream(folder.resolve("a.tif").toFile())) {
            writer.setOutput(out);
            writer.prepareWriteSequence(null);
            for (int i = 0; i < FRAMES; i++) {
                BufferedImage page = ImageIO.read(folder.resolve(i + ".png").toFile());
                writer.writeToSequence(new IIOImage(page, null, null), null);
            }
        }
    }

    private static void assertShowsTheAnimation(List<SourceFrame> frames) throws IOException {
        assertThat(frames).hasSize(FRAMES);
        for (int i = 0; i < FRAMES; i++) {
            assertThat(Frames.difference(frames.get(i).image(), Files.readAllBytes(folder.resolve(i + ".png"))))
                    .as("frame " + i)
                    .isLessThan(TOLERANCE);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.webp", "lossless.webp", "a.png", "a.gif", "a.avif", "a.tif"})
    void inAFolderEveryFrameComesBetweenTheOtherFiles(String name) throws IOException {
        Path images = Files.createTempDirectory(folder, null);
        Files.copy(folder.resolve("still.gif"), images.resolve("0.gif"));
        Files.copy(folder.resolve(name), images.resolve(name));
        Files.copy(folder.resolve("still.webp"), images.resolve("z.webp"));
        List<SourceFrame> frames = Frames.of(images);
        assertThat(frames)
                .map(SourceFrame::number)
                .isEqualTo(LongStream.range(0, FRAMES + 2).boxed().toList());
        assertShowsTheAnimation(frames.subList(1, FRAMES + 1));
        assertThat(BgrImage.decode(frames.get(0).image()).width()).isEqualTo(96);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.webp", "a.png", "a.gif", "a.avif"})
    void anAnimationIsARecordingWithItsOwnTimesAlsoOverHttp(String name) throws IOException {
        try (WebServer server = new WebServer(WebServer.files(folder, WebServer.Style.RANGES))) {
            for (Source source :
                    Sources.IMAGES.open(List.of(folder.resolve(name).toString(), server.url("/" + name)))) {
                List<SourceFrame> frames = Frames.all(source);
                assertShowsTheAnimation(frames);
                assertThat(frames.get(FRAMES - 1).captureNs()).isEqualTo(1_000_000_000L);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.webp", "a.tif"})
    void aFileThatIsCutShortGivesItsGoodFramesAndThenAMessage(String name) throws IOException {
        byte[] whole = Files.readAllBytes(folder.resolve(name));
        Path cut = Files.write(folder.resolve("cut-" + name), Arrays.copyOf(whole, whole.length * 3 / 4));
        assertThatThrownBy(() -> Frames.of(cut))
                .hasMessageContainingAll("cut-" + name, "cut short")
                .hasMessageFindingMatch("gave [34] good frames");
    }

    @Test
    void aTiffsThumbnailIsNoPage() {
        // Two directories of one entry each, NewSubfileType. The second's value is at offset 36.
        byte[] tiff = HexFormat.of()
                .parseHex("4d4d002a00000008" + "000100fe000400000001000000000000001a"
                        + "000100fe0004000000010000000000000000");
        assertThat(ImageContent.hasSeveralFrames(tiff)).isTrue();
        tiff[39] = 1;
        assertThat(ImageContent.hasSeveralFrames(tiff)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.webp", "a.png", "a.gif", "a.tif"})
    void aDamagedHeaderGivesFramesOrAMessage(String name) throws IOException {
        Random random = new Random(4);
        for (int trial = 0; trial < 25; trial++) {
            byte[] damaged = Files.readAllBytes(folder.resolve(name));
            damaged[4 + random.nextInt(70)] ^= (byte) (1 << random.nextInt(8));
            try {
                assertThat(Frames.of(Files.write(folder.resolve("damaged-" + name), damaged)))
                        .isNotEmpty();
            } catch (SourceException refused) {
                assertThat(refused).hasMessageContaining("damaged-" + name);
            }
        }
    }
}
