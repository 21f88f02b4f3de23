package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.broker.EmbeddedBroker;
import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.options.Addresses;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import javax.imageio.ImageIO;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands, on a real broker. */
@Timeout(240)
@Tag("slow")
class PipelineTest {
    @TempDir
    Path folder;

    @Test
    void runGivesEveryFrameOfEveryCameraAGoodMaskAndASecondRunTheSameOnesBesideThem() throws Exception {
        Path left = Street.write(folder.resolve("a"), 1, 12);
        Path right = Street.write(folder.resolve("b"), 2, 7);
        Path out = folder.resolve("out");
        Object[] command = {
            "run",
            left,
            right,
            "--camera",
            "left",
            "--camera",
            "../right",
            "--budget",
            "40%",
            "--out",
            out,
            "--no-viewer"
        };
        assertThat(Cli.run(command).succeeded().out())
                .contains("19 segmented", "p99", "Observed", out.resolve("left").toString());

        assertThat(Street.timings(out.resolve("left")))
                .map(Timings::frame)
                .isEqualTo(LongStream.range(0, 12).boxed().toList());
        assertThat(Street.masks(out.resolve("_._right"))).hasSize(7);
        assertThat(Street.agreement(out.resolve("left/masks/000011.png"), folder.resolve("a/labels/000011.png")))
                .isGreaterThan(0.85);
        assertThat(Street.read(out.resolve("left/overlay.mp4"))).hasSize(12);

        Files.writeString(left.resolve("000099.jpg"), "not an image");
        Cli second = Cli.run(command);
        assertThat(second.status()).isEqualTo(ExitCode.FAILED);
        assertThat(second.out()).contains("19 segmented", "1 rejected");
        for (Path mask : Street.masks(out.resolve("left"))) {
            assertThat(out.resolve("left-2/masks").resolve(mask.getFileName())).hasSameBinaryContentAs(mask);
        }
    }

    @Test
    void kcatAndPythonSendABareJpegAndReadItsMask() throws Exception {
        String kcat = Needs.program("kcat");
        String python = Needs.python("confluent_kafka");
        String broker = Cluster.bootstrap();
        Path jpeg = folder.resolve("frame.jpg");
        ImageIO.write(
                ImageIO.read(Street.write(folder, 1, 1).resolve("000000.png").toFile()), "jpg", jpeg.toFile());
        int port = Addresses.free(0);
        try (Service processor = new Service(
                folder, "process", "--bootstrap", broker, "--prefix", "bare", "--budget", "full", "--metrics", port)) {
            processor.await("Processing");
            Needs.run(kcat, "-b", broker, "-P", "-t", "bare.frames", "-k", "door", jpeg);
            Path mask = Files.write(
                    folder.resolve("mask.png"),
                    Needs.run(kcat, "-b", broker, "-C", "-q", "-t", "bare.masks", "-c", 1, "-D", ""));
            assertThat(Street.agreement(mask, folder.resolve("labels/000000.png")))
                    .isGreaterThan(0.85);
            assertThat(Service.get(port, "/ready") + Service.get(port, "/health") + Service.get(port, "/metrics"))
                    .contains("ready\nok\n", "saccade_frames_total{camera=\"door\",status=\"segmented\"} 1");

            Needs.run(
                    python,
                    Needs.ROOT.resolve("examples/kafka_client.py"),
                    "--bootstrap",
                    broker,
                    "--prefix",
                    "bare",
                    jpeg);
            assertThat(folder.resolve("frame.mask.png")).hasSameBinaryContentAs(mask);
        }
    }

    @Test
    void aLiveBacklogIsSkippedWhateverItsClockAndAReplayOfItSkipsNothing() throws Exception {
        String broker = Cluster.bootstrap();
        byte[] image = Files.readAllBytes(Street.write(folder, 1, 1).resolve("000000.png"));
        Topics topics = new Topics("backlog");
        try (Admin admin = Connection.to(broker).admin();
                Producer<byte[], byte[]> producer = Connection.to(broker).producer()) {
            new TopicSetup(admin, topics, new TopicLayout(2, Duration.ofHours(1), 1 << 28))
                    .prepare(TopicNeeds.usual(topics));
            for (long frame = 0; frame < 300; frame++) {
                long fastClock =
                        System.currentTimeMillis() + Duration.ofHours(3).toMillis();
                producer.send(new ProducerRecord<>(
                                topics.frames(),
                                1,
                                fastClock,
                                "door".getBytes(UTF_8),
                                image,
                                HeaderCodec.write(new FrameHeaders(frame, "one", null, true, null, false))))
                        .get();
            }
        }
        try (Service processor = new Service(folder, "process", "--bootstrap", broker, "--prefix", "backlog")) {
            Needs.eventually("timings", () -> Cluster.timings(broker, "backlog").size() == 300);
        }
        List<Timings> timings = Cluster.timings(broker, "backlog");
        assertThat(timings.stream().filter(record -> record.status() == Timings.Status.SEGMENTED))
                .hasSizeLessThan(30)
                .contains(timings.get(299));
        assertThat(Cluster.read(broker, topics.masks())).allMatch(mask -> mask.partition() == 1);

        Cli.run(
                        "replay",
                        "--bootstrap",
                        broker,
                        "--prefix",
                        "backlog",
                        "--from-offset",
                        10,
                        "--to-offset",
                        16,
                        "--camera",
                        "door",
                        "--to-prefix",
                        "again",
                        "--out",
                        folder.resolve("out"),
                        "--state",
                        folder,
                        "--no-viewer")
                .succeeded();
        assertThat(Street.masks(folder.resolve("out/door")))
                .hasSize(6)
                .first()
                .matches(mask -> mask.endsWith("000010.png"));
        assertThat(Cluster.timings(broker, "again")).hasSize(6);
        assertThat(Cluster.timings(broker, "backlog")).hasSize(300);
        assertThat(Cli.run(
                                "replay",
                                "--bootstrap",
                                broker,
                                "--prefix",
                                "backlog",
                                "--from",
                                Instant.now(),
                                "--no-files",
                                "--no-viewer")
                        .succeeded()
                        .out())
                .contains("0 segmented");
    }

    @Test
    void aLargeFrameFitsOurTopicsAndOnAnothersItAloneIsLeftOutAndTheSettingIsNamed() throws Exception {
        String broker = Cluster.bootstrap();
        BufferedImage noise = new BufferedImage(3840, 2160, BufferedImage.TYPE_3BYTE_BGR);
        new Random(1).nextBytes(((DataBufferByte) noise.getRaster().getDataBuffer()).getData());
        Path frame = folder.resolve("4k.jpg");
        ImageIO.write(noise, "jpg", frame.toFile());
        assertThat(Cli.run("ingest", frame, "--bootstrap", broker, "--prefix", "large")
                        .succeeded()
                        .out())
                .contains("Published 1");

        try (Admin admin = Connection.to(broker).admin()) {
            admin.createTopics(List.of(new NewTopic("theirs.frames", 1, (short) 1)))
                    .all()
                    .get();
        }
        Path mixed = Street.write(folder, 1, 4);
        Files.move(frame, mixed.resolve("000001a.jpg"));
        try (Service ingest = new Service(folder, "ingest", mixed, "--bootstrap", broker, "--prefix", "theirs")) {
            assertThat(ingest.exitStatus()).isEqualTo(ExitCode.FAILED);
            assertThat(ingest.log())
                    .contains(
                            "frame 2 is too large for theirs.frames",
                            "max.message.bytes",
                            "Published 4",
                            "Lost      1 frames");
        }
        assertThat(Cluster.read(broker, "theirs.frames"))
                .map(record -> HeaderCodec.read(record.headers()).frame())
                .containsExactly(0L, 1L, 3L, 4L);
    }

    @Test
    void everyServiceSpeaksSasl() throws Exception {
        String login =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"me\" password=\"%s\"";
        Map<String, String> server = Map.of(
                "listener.security.protocol.map",
                "CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms",
                "PLAIN",
                "sasl.mechanism.inter.broker.protocol",
                "PLAIN",
                "listener.name.client.plain.sasl.jaas.config",
                login.formatted("right") + " user_me=\"right\";");
        String client =
                "security.protocol=SASL_PLAINTEXT \r\nsasl.mechanism=PLAIN\r\nsasl.jaas.config=" + login + ";\r\n";
        try (EmbeddedBroker broker = new EmbeddedBroker(folder.resolve("broker"), 0, server)) {
            Path settings = folder.resolve("client.properties");
            Object[] command = {
                "run",
                "--frames",
                3,
                "--bootstrap",
                broker.bootstrap(),
                "--kafka-config",
                settings,
                "--out",
                folder.resolve("out"),
                "--state",
                folder,
                "--partitions",
                1,
                "--no-viewer"
            };
            Files.writeString(settings, "\uFEFF" + client.formatted("right"));
            assertThat(Cli.run(command).succeeded().out()).contains("3 segmented");
            Files.writeString(settings, client.formatted("mistaken"));
            assertThat(Cli.run(command).err()).contains("Authentication failed").doesNotContain("mistaken");
        }
    }
}
