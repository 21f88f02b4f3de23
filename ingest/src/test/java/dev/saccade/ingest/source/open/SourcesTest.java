package dev.saccade.ingest.source.open;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.ingest.source.Clips;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.net.Trust;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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
}
