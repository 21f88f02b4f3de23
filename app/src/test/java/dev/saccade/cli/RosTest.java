package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ros.McapReader;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import dev.saccade.ros.RosbridgePublisher;
import dev.saccade.scene.Drive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.java_websocket.WebSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(180)
@Tag("slow")
class RosTest {
    private static final long STAMP = 1_700_000_000_123_456_789L;

    @TempDir
    Path folder;

    @Test
    void recordingsByOtherLibrariesAreReadAndTheyReadOurs() throws Exception {
        String python = Needs.python("mcap, rosbags, PIL");
        Path peer = Needs.ROOT.resolve("app/src/test/python/ros_peer.py");
        Needs.run(python, peer, "write", Street.write(folder, 1, 4), folder);
        for (String name : List.of("none.mcap", "lz4.mcap", "zstd.mcap", "no-summary.mcap", "bag")) {
            assertThat(Street.read(folder.resolve(name)))
                    .as(name)
                    .hasSize(8)
                    .map(shot -> shot.camera() + " " + shot.frameId() + " " + shot.captureNs())
                    .startsWith("raw optical " + STAMP, "packed/compressed optical " + STAMP);
        }
        Cli.run(
                        "run",
                        folder.resolve("bag"),
                        "--topic",
                        "/raw",
                        "--budget",
                        "full",
                        "--out",
                        folder.resolve("out"),
                        "--no-viewer")
                .succeeded();
        assertThat(Needs.run(
                        python, peer, "check", folder.resolve("out/saccade.mcap"), folder.resolve("out/raw/masks")))
                .asString(UTF_8)
                .contains("4 masks match");

        Path cut = folder.resolve("none.mcap");
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), (int) Files.size(cut) * 2 / 3));
        List<SourceFrame> good = new ArrayList<>();
        assertThatThrownBy(() -> Street.read(cut, good)).hasMessageContaining("cut short");
        assertThat(good).hasSizeBetween(3, 6);
    }

    @Test
    void recordingsFromTheFieldAreReadOrExplained() throws IOException {
        Path ros = Needs.shared("data/ros");
        assertThat(Street.read(ros.resolve("ros2_image_and_compressed.mcap")))
                .map(SourceFrame::camera)
                .hasSize(2)
                .doesNotHaveDuplicates();
        assertThatThrownBy(() -> Street.read(ros.resolve("ros2_no_images.mcap")))
                .hasMessageContaining("Its topics: /");
        for (Path file : Street.listed(ros.resolve("mcap-conformance"), ".mcap")) {
            JsonNode records = new JsonMapper()
                    .readTree(Path.of(file.toString().replaceFirst("mcap$", "json"))
                            .toFile())
                    .path("records");
            try (McapReader reader = new McapReader(Files.newInputStream(file), channel -> true)) {
                int count = 0;
                while (reader.next() != null) {
                    count++;
                }
                assertThat(count)
                        .as(file.toString())
                        .isEqualTo(Collections.frequency(records.findValuesAsText("type"), "Message"));
            }
        }
    }

    /** Speaks rosbridge's protocol: answers a subscription with one image, hangs up, and keeps what it is sent. */
    private static final class Robot extends FakeRosbridge {
        private final List<JsonNode> received = new CopyOnWriteArrayList<>();

        @Override
        void onOperation(WebSocket client, JsonNode operation) throws IOException {
            received.add(operation);
            String topic = operation.path("topic").asText();
            if (topic.startsWith(RosbridgePublisher.ACK_TOPIC_PREFIX)) {
                if (operation.has("msg")) {
                    int number = operation.at("/msg/data").asInt();
                    // Four zeros declare big-endian CDR.
                    send(client, topic, ByteBuffer.allocate(8).putInt(4, number).array());
                }
            } else if (operation.path("op").asText().equals("subscribe")) {
                byte[] cdr = new RosMessage.Image(
                                new RosHeader(STAMP, "optical"),
                                96,
                                128,
                                "bgr8",
                                false,
                                384,
                                new Drive(1, 128, 96).at(0).bgr())
                        .toCdr();
                send(client, topic, cdr);
                client.close();
            } else if (topic.endsWith("compressed")
                    && operation.has("msg")
                    && all("publish", "mask").size() == 1) {
                client.close();
            }
        }

        private static void send(WebSocket client, String topic, byte[] cdr) throws IOException {
            if (client.isOpen()) {
                client.send(published(topic, cdr));
            }
        }

        List<JsonNode> all(String operation, String topic) {
            return received.stream()
                    .filter(node -> node.path("op").asText().equals(operation)
                            && node.path("topic").asText().endsWith(topic))
                    .toList();
        }
    }

    @Test
    void bothDirectionsOfRosbridgeWorkAndReconnect() throws Exception {
        Robot robot = new Robot();
        String address = robot.listen();
        try {
            Cli.run(
                            "run",
                            address,
                            "--topic",
                            "/front/image",
                            "--rosbridge",
                            address,
                            "--frames",
                            14,
                            "--no-files",
                            "--no-viewer")
                    .succeeded();
        } finally {
            robot.stop();
        }
        assertThat(robot.all("subscribe", "/front/image"))
                .hasSize(14)
                .allMatch(node -> node.path("compression").asText().equals("cbor-raw"));
        assertThat(robot.all("advertise", "/saccade/front/image/label_info"))
                .hasSize(2)
                .allMatch(node -> node.path("latch").asBoolean());
        assertThat(robot.all("publish", "label_info")).hasSize(2);
        assertThat(robot.all("publish", "confidence")).isNotEmpty();
        JsonNode mask = robot.all("publish", "/saccade/front/image/mask").get(1).path("msg");
        assertThat(Stream.of("/header/stamp/sec", "/header/stamp/nanosec", "/header/frame_id", "/encoding", "/step")
                        .map(field -> mask.at(field).asText()))
                .containsExactly("1700000000", "123456789", "optical", "mono8", "128");
        assertThat(mask.path("data").binaryValue()).hasSize(128 * 96);
    }
}
