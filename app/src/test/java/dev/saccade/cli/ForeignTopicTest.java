package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.TopicMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Someone else's topic of JSON frames with no headers of ours: segmented, replayed and compared. */
@Timeout(240)
@Tag("slow")
class ForeignTopicTest {
    private static final String TOPIC = "plant.cameras";
    /** Far older than the outputs' retention. */
    private static final long FIRST_MS = 1_700_000_000_000L;

    @TempDir
    Path folder;

    private Object[] command(Object... own) throws IOException {
        Stream<Object> shared = Stream.of(
                "--bootstrap",
                Cluster.bootstrap(),
                "--frames-topic",
                TOPIC,
                "--json-image",
                "/data/jpeg",
                "--json-camera",
                "/id",
                "--json-time",
                "/at",
                "--budget",
                "30%",
                "--no-viewer",
                "--state",
                folder.resolve("state"));
        return Stream.concat(Arrays.stream(own), shared).toArray();
    }

    /** On partition 1, every third frame is the yard's and the rest are the door's. */
    private void publish(int from, int to) throws Exception {
        try (Producer<byte[], byte[]> producer =
                Connection.to(Cluster.bootstrap()).producer()) {
            for (int i = from; i < to; i++) {
                byte[] image = Files.readAllBytes(folder.resolve("images/%06d.png".formatted(i)));
                String json = "{\"id\": \"%s\", \"at\": %d, \"data\": {\"jpeg\": \"data:image/png;base64,%s\"}}"
                        .formatted(
                                i % 3 == 0 ? "yard" : "door",
                                FIRST_MS + 100L * i,
                                Base64.getEncoder().encodeToString(image));
                ProducerRecord<byte[], byte[]> record =
                        new ProducerRecord<>(TOPIC, 1, FIRST_MS + 1000L * i, null, json.getBytes(UTF_8));
                HeaderCodec.put(record.headers(), "event-id", "e" + i);
                HeaderCodec.put(record.headers(), "live", i == 12 ? "unreadable" : null);
                producer.send(record).get();
            }
        }
    }

    /** By source offset, all that says which frame a mask is of. */
    private static Map<Long, String> identities(String prefix) throws IOException {
        Map<Long, String> all = new TreeMap<>();
        for (ConsumerRecord<byte[], byte[]> mask : Cluster.read(Cluster.bootstrap(), prefix + ".masks")) {
            all.put(
                    HeaderCodec.number(mask.headers(), FrameHeaders.SOURCE_OFFSET),
                    new String(mask.key(), UTF_8) + " " + mask.partition() + " " + mask.timestamp() + " "
                            + Stream.of("frame", "run", "capture-ns", "source-topic", "source-partition", "event-id")
                                    .map(name -> HeaderCodec.text(mask.headers(), name))
                                    .toList());
        }
        return all;
    }

    @Test
    void oldFramesChangeNoTopicsRetentionAndTheirResultsKeepTheirTimestamps() throws Exception {
        long oldMs = 1000;
        Connection connection = Connection.to(Cluster.bootstrap());
        Street.write(folder, 1, 1);
        byte[] image = Files.readAllBytes(folder.resolve("images/000000.png"));
        try (Admin admin = connection.admin();
                Producer<byte[], byte[]> producer = connection.producer()) {
            admin.createTopics(List.of(
                            new NewTopic("archive", 1, (short) 1).configs(Map.of("retention.ms", "-1")),
                            new NewTopic("brief.masks", 1, (short) 1).configs(Map.of("retention.ms", "3600000"))))
                    .all()
                    .get();
            for (int i = 0; i < 3; i++) {
                producer.send(new ProducerRecord<>("archive", 0, oldMs + i, "door".getBytes(UTF_8), image))
                        .get();
            }
            Path out = folder.resolve("out");
            try (Service run = new Service(
                    folder,
                    "run",
                    "--bootstrap",
                    Cluster.bootstrap(),
                    "--frames-topic",
                    "archive",
                    "--prefix",
                    "brief",
                    "--out",
                    out,
                    "--no-viewer",
                    "--state",
                    folder.resolve("state"))) {
                Needs.eventually(
                        "masks", () -> Street.masks(out.resolve("door")).size() == 3);
                run.terminate();
            }
            assertThat(TopicMetadata.numericSettings(admin, "brief.masks")).containsEntry("retention.ms", 3_600_000L);
            assertThat(TopicMetadata.numericSettings(admin, "brief.timings"))
                    .containsEntry("retention.ms", Duration.ofDays(1).toMillis());
        }
        assertThat(Cluster.read(Cluster.bootstrap(), "brief.masks"))
                .map(ConsumerRecord::timestamp)
                .containsExactly(oldMs, oldMs + 1, oldMs + 2);
        assertThat(Cluster.read(Cluster.bootstrap(), "brief.timings"))
                .map(ConsumerRecord::timestamp)
                .containsExactly(oldMs, oldMs + 1, oldMs + 2);
    }

    @Test
    void resultsAndTheirReplaysNameTheOriginalRecords() throws Exception {
        Street.write(folder, 1, 16);
        try (Admin admin = Connection.to(Cluster.bootstrap()).admin()) {
            // Saccade's topics exist already, some with fewer partitions than the frames and some with more.
            admin.createTopics(List.of(
                            new NewTopic(TOPIC, 3, (short) 1).configs(Map.of("retention.ms", "-1")),
                            new NewTopic("plant.rejects", 1, (short) 1),
                            new NewTopic("plant.timings", 4, (short) 1).configs(Map.of("retention.ms", "-1")),
                            new NewTopic("plant.hints", 4, (short) 1)))
                    .all()
                    .get();
        }
        publish(0, 12);
        Path out = folder.resolve("out");
        try (Service run = new Service(folder, command("run", "--prefix", "plant", "--out", out))) {
            Needs.eventually("masks", () -> Street.masks(out.resolve("door")).size() == 8);
            run.terminate();
            assertThat(run.log()).contains("12 segmented").doesNotContain("Lost");
        }
        Map<Long, String> original = identities("plant");
        assertThat(original.get(8L))
                .isEqualTo("door 1 1700000008000 [5, null, 1700000000800000000, plant.cameras, 1, e8]");
        assertThat(Street.read(out.resolve("door/overlay.mp4"))).hasSize(8);
        assertThat(out.resolve("door/classes.json")).content().contains("\"road\"", "#");

        // The last four frames have no results yet, and get the numbers that the processor will give them. One of
        // them would be rejected for its header, and so is left out, but takes up a number.
        publish(12, 16);
        Cli.run(command(
                        "replay",
                        "--prefix",
                        "plant",
                        "--from",
                        FIRST_MS + 8000,
                        "--to-prefix",
                        "trial",
                        "--out",
                        folder.resolve("trial")))
                .succeeded();
        Map<Long, String> replayed = identities("trial");
        assertThat(replayed).hasSize(7).containsAllEntriesOf(new TreeMap<>(original).tailMap(8L));
        assertThat(replayed.get(15L)).startsWith("yard 1 1700000015000 [5, ");
        assertThat(Street.read(folder.resolve("trial/door/overlay.mp4"))).hasSize(5);

        // Under a prefix that has no results at all, frames are counted from the partition's start.
        Cli.run(command("replay", "--prefix", "unused", "--from-offset", 8, "--camera", "door", "--out", out))
                .succeeded();
        assertThat(Street.timings(out.resolve("door-2")))
                .map(timings -> timings.frame() + " " + timings.sourcePartition() + " " + timings.sourceOffset())
                .containsExactly("5 1 8", "6 1 10", "7 1 11", "8 1 13", "9 1 14");

        assertThat(Cli.run("compare", "plant", "trial", "--bootstrap", Cluster.bootstrap(), "--out", folder)
                        .succeeded()
                        .out())
                .contains("4 compared, 8 only in A, 3 only in B");
        assertThat(folder.resolve("compare.html")).content().contains("data:image/jpeg");
        assertThat(Cli.run(
                                "compare",
                                "trial",
                                out.resolve("door-2"),
                                "--bootstrap",
                                Cluster.bootstrap(),
                                "--out",
                                folder)
                        .succeeded()
                        .out())
                .contains("5 compared, 2 only in A, 0 only in B", "100.00% of pixels");

        assertThat(Cli.run("process", "--bootstrap", Cluster.bootstrap(), "--prefix", "plant")
                        .err())
                .contains("the group plant-processor reads plant.cameras and not plant.frames");
        assertThat(Cli.run("sink", "--bootstrap", Cluster.bootstrap(), "--prefix", "plant", "--no-files")
                        .err())
                .contains("the group plant-processor reads plant.cameras and not plant.frames");
        try (Admin admin = Connection.to(Cluster.bootstrap()).admin()) {
            assertThat(admin.listTopics().names().get()).doesNotContain("plant.frames");
            for (String masks : List.of("plant.masks", "trial.masks")) {
                assertThat(TopicMetadata.numericSettings(admin, masks).get("retention.ms"))
                        .isEqualTo(Duration.ofDays(1).toMillis());
            }
        }
        assertThat(Cli.run("process", "--bootstrap", Cluster.bootstrap(), "--frames-topic", "mistyped")
                        .err())
                .contains("there is no topic mistyped");
    }
}
