package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Timings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** H.264 packets on a real frames topic. */
@Timeout(180)
@Tag("slow")
class VideoTopicTest {
    @TempDir
    Path folder;

    private static long bytes(String topic) throws Exception {
        return Cluster.read(Cluster.bootstrap(), topic).stream()
                .mapToLong(record -> record.value().length)
                .sum();
    }

    @Test
    void theTopicHoldsTheVideosOwnBytesUnlessJpegIsAskedFor() throws Exception {
        String broker = Cluster.bootstrap();
        Cli.run(
                        "ingest",
                        Street.VIDEO,
                        "--bootstrap",
                        broker,
                        "--prefix",
                        Cluster.topics("own").prefix())
                .succeeded();
        assertThat(Cluster.read(broker, "own.frames"))
                .hasSize(Street.VIDEO_FRAMES)
                .allMatch(record -> "h264".equals(HeaderCodec.text(record.headers(), "codec")));
        assertThat(bytes("own.frames")).isLessThan(Files.size(Street.VIDEO));

        Cluster.topics("jpeg");
        Cli.run("ingest", Street.VIDEO, "--bootstrap", broker, "--prefix", "jpeg", "--frame-format", "jpeg", "--fps", 1)
                .succeeded();
        assertThat(Cluster.read(broker, "jpeg.frames"))
                .allMatch(record -> record.value()[0] == (byte) 0xFF)
                .map(record -> HeaderCodec.read(record.headers()).frame())
                .containsExactly(0L, 30L, 60L, 90L, 120L);
    }

    @Test
    void aReplayStartsBetweenKeyFrames() throws Exception {
        String broker = Cluster.bootstrap();
        Cluster.topics("middle");
        Cli.run("ingest", Street.VIDEO, "--bootstrap", broker, "--prefix", "middle")
                .succeeded();
        Cli replay = Cli.run(
                        "replay",
                        "--bootstrap",
                        broker,
                        "--prefix",
                        "middle",
                        "--from-offset",
                        53,
                        "--to-offset",
                        61,
                        "--to-prefix",
                        Cluster.topics("middle-again").prefix(),
                        "--out",
                        folder,
                        "--no-viewer")
                .succeeded();
        assertThat(replay.out()).contains("8 segmented, 0 skipped, 0 rejected");
        Path camera = folder.resolve("drive");
        assertThat(Street.timings(camera))
                .map(Timings::frame)
                .isEqualTo(LongStream.range(53, 61).boxed().toList());
        assertThat(Street.read(camera.resolve("overlay.mp4"))).hasSize(8);
        Street.write(folder, 1, 54);
        assertThat(Street.agreement(camera.resolve("masks/000053.png"), folder.resolve("labels/000053.png")))
                .isGreaterThan(0.8);
    }

    @Test
    void thePythonExampleWritesPacketsThatAreSegmentedAndReadsThoseOfIngest() throws Exception {
        String python = Needs.python("av, PIL, confluent_kafka");
        String broker = Cluster.bootstrap();
        Path example = Needs.ROOT.resolve("examples/video_client.py");
        Cluster.topics("python");
        Needs.run(python, example, "write", Street.VIDEO, "--bootstrap", broker, "--prefix", "python");
        try (Service processor =
                new Service(folder, "process", "--bootstrap", broker, "--prefix", "python", "--budget", "5%")) {
            Needs.eventually(
                    "all timings", () -> Cluster.timings(broker, "python").size() == Street.VIDEO_FRAMES);
            processor.terminate();
        }
        assertThat(Cluster.read(broker, "python.masks"))
                .map(mask -> HeaderCodec.read(mask.headers()))
                .hasSize(Street.VIDEO_FRAMES)
                .allMatch(headers -> headers.frame() == Math.round(headers.captureNs() * 30e-9));

        Cli.run("ingest", Street.VIDEO, "--bootstrap", broker, "--prefix", "python", "--fps", 2)
                .succeeded();
        Path pictures = folder.resolve("pictures");
        Needs.run(python, example, "read", pictures, "--camera", "drive", "--bootstrap", broker, "--prefix", "python");
        List<Path> saved = ImageFiles.list(pictures);
        assertThat(saved).hasSize(10);
        int[] actual = Street.pixels(saved.get(1));
        int[] expected = Street.pixels(Street.write(folder, 1, 16).resolve("000015.png"));
        assertThat(IntStream.range(0, expected.length)
                        .map(i -> Math.abs(actual[i] - expected[i]))
                        .average()
                        .orElseThrow())
                .isLessThan(6);
    }
}
