package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class PlainLoopTest {
    @Test
    void aBatchRunsWithNoKafkaOnTheClassPath(@TempDir Path folder) throws Exception {
        List<String> all = Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator, -1));
        List<String> kept = all.stream()
                .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("kafka"))
                .toList();
        assertThat(kept).hasSizeLessThan(all.size());
        Needs.run(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                String.join(File.pathSeparator, kept),
                PlainLoop.class.getName(),
                Street.write(folder, 1, 5),
                folder.resolve("out"));
        Path out = folder.resolve("out/images");
        assertThat(Street.timings(out)).hasSize(5);
        assertThat(Street.read(out.resolve("overlay.mp4"))).hasSize(5);
        assertThat(Street.agreement(out.resolve("masks/000004.png"), folder.resolve("labels/000004.png")))
                .isGreaterThan(0.85);
    }
}
