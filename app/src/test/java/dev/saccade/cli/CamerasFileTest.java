package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cameras file whose sources are recordings. */
@Timeout(180)
@Tag("slow")
class CamerasFileTest {
    @TempDir
    Path folder;

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("cameras.yaml"), text);
    }

    @Test
    void eachCameraHasItsOwnRateBudgetAndZonesAndTheRunEnds() throws IOException {
        Files.copy(Street.VIDEO, folder.resolve("drive.mp4"));
        Path file = write("""
                cameras:
                  - id: front
                    source: drive.mp4
                    fps: 1
                    budget: 30%
                    zones:
                      ahead: [[0.4, 0.9], [0.6, 0.9], [0.6, 1], [0.4, 1]]
                  - id: back
                    source: ${CLIP}
                """);
        Path out = folder.resolve("out");
        Cli run = Cli.run(
                        Map.of("CLIP", "drive.mp4"),
                        "run",
                        "--cameras",
                        file,
                        "--fps",
                        2,
                        "--out",
                        out,
                        "--no-viewer",
                        "--bootstrap",
                        Cluster.bootstrap(),
                        "--prefix",
                        "file",
                        "--partitions",
                        2)
                .succeeded();
        assertThat(run.out()).contains("for front, back");
        assertThat(Street.timings(out.resolve("front")))
                .hasSize(5)
                .allMatch(timings -> timings.budget().equals("30%"));
        assertThat(Street.timings(out.resolve("back")))
                .hasSize(10)
                .allMatch(timings -> timings.budget().equals("auto"));
        List<String> lines = Files.readAllLines(out.resolve("front/stats.jsonl"));
        assertThat(Cluster.read(Cluster.bootstrap(), "file.stats"))
                .map(record -> new String(record.value(), UTF_8))
                .hasSize(15)
                .containsAll(lines);
        assertThat(lines).hasSize(5).allSatisfy(line -> {
            Stats stats = Json.read(line.getBytes(UTF_8), Stats.class);
            int[] labels = Street.pixels(out.resolve("front/masks/%06d.png".formatted(stats.frame())));
            assertThat(stats.classes().get("sky"))
                    .isCloseTo(
                            Arrays.stream(labels).filter(label -> label == 0).count() / (double) labels.length,
                            within(1e-6));
            assertThat(stats.zones().get("ahead").get("road")).isGreaterThan(0.9);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "'source: rtsp://me:${NONE}@127.0.0.1/1', 'line 3: camera a: the environment variable NONE is not set'",
        "'source: ${SECRET}', 'line 3: camera a: its source is no file, folder or address'",
        "'source: rtsp://me:${SECRET}', 'line 3: camera a: the rtsp:// address has no valid host'",
        "'source: none.mp4', 'line 3: camera a: there is no file or folder at'",
        "'fps: 5', 'line 2: camera a: it has no source'"
    })
    void aSourceThatCannotBeOpenedIsRefusedWithItsLine(String line, String message) throws IOException {
        Cli run = Cli.run(Map.of("SECRET", "hunter2"), "ingest", "--cameras", write("cameras:\n- id: a\n  " + line));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).doesNotContain("hunter2");
    }

    @Test
    void sourcesComeFromTheFileOrTheCommandButNotFromBoth() throws IOException {
        assertThat(Cli.run("run", Street.VIDEO, "--cameras", write("cameras: []"))
                        .err())
                .contains("leave out SOURCE");
        assertThat(Cli.run("ingest").err()).contains("give a SOURCE, or --cameras FILE");
    }
}
