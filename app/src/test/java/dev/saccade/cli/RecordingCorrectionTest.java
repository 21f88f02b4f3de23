package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Ingest publishes a recording far ahead of the processor, and a correction must not wait behind all of it. */
@Timeout(240)
@Tag("slow")
class RecordingCorrectionTest {
    @TempDir
    Path folder;

    @Test
    void aClickTakesEffectWhileThousandsOfSmallFramesWait() throws Exception {
        Path clip = folder.resolve("c.mp4");
        // The scene is still, so that the clicked point cannot be lost.
        Needs.run(
                Needs.program("ffmpeg"),
                "-v",
                "error",
                "-f",
                "lavfi",
                "-i",
                "smptebars=s=640x480:r=30:d=100",
                "-c:v",
                "libx264",
                "-preset",
                "ultrafast",
                "-g",
                "2",
                clip);
        Path out = folder.resolve("out");
        Path timings = out.resolve("c/timings.jsonl");
        // The whole network sets a pace at which a click is possible.
        try (Service run =
                new Service(folder, "run", clip, "--out", out, "--viewer", 0, "--no-overlay", "--budget", "full")) {
            String viewer = run.await("(http://\\S+)\\s");
            Needs.eventually(
                    "30 masks",
                    () -> Files.exists(timings) && Files.readAllLines(timings).size() > 30);
            String hint = "{\"id\": \"a\", \"frame\": %d, \"x\": 0.5, \"y\": 0.6, \"label\": 8}"
                    .formatted(Files.readAllLines(timings).size() - 2);
            HttpRequest click = HttpRequest.newBuilder(URI.create(viewer + "api/hints?camera=c"))
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(hint))
                    .build();
            assertThat(HttpClient.newHttpClient()
                            .send(click, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isBetween(200, 299);

            Needs.eventually("the hint's outcome", () -> !outcomes(timings).isEmpty());
            assertThat(outcomes(timings).get(0)).contains("\"applied\"");
        }
    }

    /** The whole lines that tell of a hint which is no longer pending. */
    private static List<String> outcomes(Path timings) throws Exception {
        String text = Files.readString(timings);
        return text.substring(0, text.lastIndexOf('\n'))
                .lines()
                .filter(line -> line.contains("\"hints\"") && !line.contains("\"pending\""))
                .toList();
    }
}
