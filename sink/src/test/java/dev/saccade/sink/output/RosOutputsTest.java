package dev.saccade.sink.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.ros.McapReader;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import dev.saccade.sink.output.RosConverter.TopicMessage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class RosOutputsTest {
    private static final byte[] PNG = Results.png(8, 8, 1);

    private static List<TopicMessage> megabyte(String topic) {
        return List.of(new TopicMessage(
                topic, new RosMessage.CompressedImage(new RosHeader(0, ""), "jpeg", new byte[1_000_000])));
    }

    @Test
    void theQueueKeepsEachCamerasNewestAndCountsWhatItDropsForMemory() throws InterruptedException {
        LatestResultQueue queue = new LatestResultQueue(2_500_000);
        assertThat(queue.put("a", megabyte("a1"))).isZero();
        assertThat(queue.put("b", megabyte("b1"))).isZero();
        assertThat(queue.put("b", megabyte("b2"))).isZero();
        assertThat(queue.put("c", megabyte("c1"))).isOne();
        queue.close();
        assertThat(queue.take()).map(TopicMessage::topic).containsExactly("b2");
        assertThat(queue.take()).map(TopicMessage::topic).containsExactly("c1");
        assertThat(queue.take()).isEmpty();
    }

    @Test
    void camerasWithOneRosNameStayApartHoweverManyThereAre() {
        RosConverter converter = new RosConverter();
        List<String> topics = IntStream.range(0, 10_100)
                .mapToObj(i ->
                        "door" + Integer.toBinaryString(i).replace('0', '-').replace('1', '.'))
                .map(camera -> converter
                        .convert(Results.of(camera, "", 0, 0, false, null, PNG))
                        .get(0)
                        .topic())
                .toList();
        assertThat(topics)
                .startsWith("/saccade/door/mask", "/saccade/door_2/mask")
                .doesNotHaveDuplicates();
    }

    /** The stamps of a camera's masks in a folder's MCAP files, as frame numbers. */
    private static List<Long> framesIn(Path folder, String camera) throws IOException {
        List<Long> frames = new ArrayList<>();
        for (File file : folder.toFile().listFiles((parent, name) -> name.matches("out.*\\.mcap"))) {
            try (McapReader reader = new McapReader(
                    Files.newInputStream(file.toPath()),
                    channel -> channel.topic().endsWith(camera + "/mask"))) {
                for (var message = reader.next(); message != null; message = reader.next()) {
                    frames.add(message.times().logNs() / 100_000_000);
                }
            }
        }
        return frames.stream().sorted().toList();
    }

    @ParameterizedTest
    @NullSource
    @ValueSource(booleans = true)
    void aCameraThatMayNeverEndStaysUnderTheLimitAcrossRestartsAndARecordingIsKeptWhole(
            Boolean live, @TempDir Path folder) throws IOException {
        long limit = 200_000;
        Path users = Files.write(folder.resolve("out-1970-01-01T00-00-00Z.mcap.copy"), new byte[1]);
        for (int restart = 0; restart < 4; restart++) {
            // Only the first command gives the limit.
            LiveSettings settings = new LiveSettings(Duration.ofMinutes(1), restart == 0 ? limit : null);
            try (McapOutput output = new McapOutput(folder.resolve("out.mcap"), settings, file -> {})) {
                for (int frame = 100 * restart; frame < 100 * restart + 100; frame++) {
                    output.accept(marked(live, "door", frame));
                    if (frame % 40 == 0) {
                        output.accept(marked(false, "recording", frame));
                    }
                    output.flush();
                }
            }
        }
        assertThat(framesIn(folder, "recording")).hasSize(10);
        assertThat(framesIn(folder, "door"))
                .doesNotHaveDuplicates()
                .hasSizeLessThan(300)
                .startsWith(0L, 1L)
                .endsWith(398L, 399L);
        assertThat(Stream.of(folder.toFile().listFiles())
                        .mapToLong(File::length)
                        .sum())
                .isBetween(limit * 3 / 4, limit * 5 / 4);
        assertThat(users).exists();
    }

    private static Result marked(Boolean live, String camera, long frame) {
        FrameHeaders headers = new FrameHeaders(frame, "", frame * 100_000_000, live, null, false);
        return Results.with(Results.of(camera, "", frame, frame, false, PNG, PNG), headers, "topic", 1000 * frame);
    }

    @Test
    void anMcapWithALargeIndexContinuesInAnotherFile(@TempDir Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        try (McapOutput output = new McapOutput(folder.resolve("out.mcap"), LiveSettings.DEFAULT, files::add, 4000)) {
            for (int frame = 0; frame < 60; frame++) {
                output.accept(Results.of("door", "", frame, frame, false, PNG, PNG));
                output.flush();
            }
        }
        assertThat(files).hasSizeBetween(2, 4).startsWith(folder.resolve("out.mcap"), folder.resolve("out-2.mcap"));
        int masks = 0;
        for (Path file : files) {
            try (McapReader reader = new McapReader(
                    Files.newInputStream(file), channel -> channel.topic().endsWith("/mask"))) {
                while (reader.next() != null) {
                    masks++;
                }
            }
        }
        assertThat(masks).isEqualTo(60);
    }
}
