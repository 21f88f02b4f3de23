package dev.saccade.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileOutputTest {
    @TempDir
    Path root;

    private static byte[] png(int value) throws IOException {
        BufferedImage image = new BufferedImage(33, 21, BufferedImage.TYPE_BYTE_GRAY);
        image.getRaster().setSample(0, 0, 0, value);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, "png", out);
        return out.toByteArray();
    }

    /** Writes pairs of frame number and offset through a new sink. */
    private void write(String camera, String run, int... pairs) throws IOException {
        try (FileOutput output = new FileOutput(root.resolve("out"), folder -> {})) {
            for (int i = 0; i < pairs.length; i += 2) {
                Timings timings = new Timings(
                        camera,
                        pairs[i],
                        Timings.Status.SEGMENTED,
                        0,
                        pairs[i + 1],
                        "full",
                        null,
                        1,
                        1,
                        1,
                        0,
                        0,
                        Map.of());
                byte[] png = png(pairs[i + 1]);
                output.accept(new Result(
                        timings,
                        Json.write(timings),
                        new FrameHeaders(null, run, null, null, null, false),
                        0,
                        "topic",
                        png,
                        () -> Optional.of(png),
                        Optional::empty,
                        Optional::empty,
                        null,
                        null));
            }
        }
    }

    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(file -> Files.isRegularFile(file) && !file.endsWith(".run"))
                    .map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void aSecondRunGoesBesideTheFirst() throws IOException {
        write("door", "one", 0, 0);
        write("door", "two", 0, 1);
        assertThat(files())
                .contains(
                        "out/door/masks/000000.png",
                        "out/door/overlay.mp4",
                        "out/door-2/masks/000000.png",
                        "out/door-2/timings.jsonl");
        assertThat(root.resolve("out/door/masks/000000.png")).hasBinaryContent(png(0));
    }

    @Test
    void aRestartAfterHalfALineRepeatsNothingAndLosesNothing() throws IOException {
        write("door", "one", 0, 0, 1, 1);
        Path timings =
                Files.writeString(root.resolve("out/door/timings.jsonl"), "{\"camera\":", StandardOpenOption.APPEND);
        write("door", "one", 0, 0, 1, 1, 2, 2);
        assertThat(Files.readAllLines(timings))
                .map(line -> Json.read(line.getBytes(UTF_8), Timings.class).frame())
                .containsExactly(0L, 1L, 2L);
        assertThat(files()).hasSize(6).contains("out/door/overlay-2.mp4");
    }

    @Test
    void aRepeatedFrameNumberOverwritesNothing() throws IOException {
        write("door", "", 5, 0, 5, 1);
        assertThat(files()).contains("out/door/masks/000005.png", "out/door/masks/000005-0-1.png");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "..", "/etc/x", "a/../../b", "..\\x", "C:x", "nul", "a\0b", "%d.mp4", " "})
    void noCameraIdLeadsOutOfTheFolder(String camera) throws IOException {
        write(camera, "", 0, 0);
        assertThat(files())
                .hasSize(3)
                .allMatch(file -> file.matches("out/[^./][^/]*/(masks/000000.png|overlay.mp4|timings.jsonl)"));
    }
}
