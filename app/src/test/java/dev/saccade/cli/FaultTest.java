package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.options.Addresses;
import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmenter;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.Timings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each service is a process of its own here, the broker too, so that any of them can be killed. */
@Timeout(420)
@Tag("slow")
class FaultTest {
    private static final int FRAMES = Street.VIDEO_FRAMES;
    /** One sends images and the other video with B-frames. They fall on different partitions of two. */
    private static final List<String> CAMERAS = List.of("door", "yard");

    private final List<Service> services = new ArrayList<>();
    private final int port = Addresses.free(0);
    private final String broker = "127.0.0.1:" + port;

    private List<ConsumerRecord<byte[], byte[]>> packets;
    private int packetsPublished;

    @TempDir
    Path folder;

    private Service start(String ready, Object... args) throws Exception {
        Service service = new Service(folder, args);
        services.add(service);
        service.await(ready);
        return service;
    }

    private Service broker() throws Exception {
        return start("Broker ready", "broker", "--port", port, "--data", folder.resolve("data"), "--partitions", 2);
    }

    private Service processor() throws Exception {
        return start("Processing", "process", "--bootstrap", broker, "--budget", "30%");
    }

    private Service sink() throws Exception {
        return start("Reading", "sink", "--bootstrap", broker, "--out", folder.resolve("out"), "--no-viewer");
    }

    @AfterEach
    void killAll() {
        services.forEach(Service::close);
    }

    private int written(String camera) {
        return Street.masks(folder.resolve("out").resolve(camera)).size();
    }

    private void publishPackets(int upTo) {
        try (Producer<byte[], byte[]> producer = Connection.to(broker).producer()) {
            for (ConsumerRecord<byte[], byte[]> packet : packets.subList(packetsPublished, upTo)) {
                ClusterException.await(
                        producer.send(new ProducerRecord<>(
                                "saccade.frames", null, packet.key(), packet.value(), packet.headers())),
                        "publish");
            }
        }
        packetsPublished = upTo;
    }

    /**
     * Lets some more frames through, and checks that others are still to come, so that the next fault hits work in
     * progress. The video stops in the middle of a group of pictures, often before the B-frames of its last packet.
     */
    private void goOn(int images) throws Exception {
        int target = written("door") + images;
        publishPackets(packetsPublished + 23);
        Needs.eventually("progress", () -> written("door") >= target && written("yard") >= packetsPublished - 2);
        assertThat(written("door")).isLessThan(FRAMES);
    }

    @Test
    void afterEveryKindOfFaultTheOutputIsThatOfAnUndisturbedRun() throws Exception {
        Path images = Street.write(folder, 1, FRAMES);
        Cluster.topics("staged");
        Cli.run("ingest", Street.VIDEO, "--camera", "yard", "--bootstrap", Cluster.bootstrap(), "--prefix", "staged")
                .succeeded();
        packets = Cluster.read(Cluster.bootstrap(), "staged.frames");
        Service broker = broker();
        Service sink = sink();
        Service processor = processor();
        // A short lead ties the pace to the sink's, so that no fault finds the work already done.
        Service ingest = start("", "ingest", images, "--camera", "door", "--bootstrap", this.broker, "--ahead", 2);

        goOn(20);
        Needs.eventually(
                "the overlays",
                () -> CAMERAS.stream()
                        .allMatch(camera -> Files.exists(folder.resolve("out/" + camera + "/overlay.mp4"))));
        sink.close();
        assertThat(CAMERAS.stream().map(camera -> folder.resolve("out/" + camera + "/overlay.mp4")))
                .allSatisfy(video -> assertThat(Street.read(video)).isNotEmpty());
        sink = sink();

        goOn(5);
        processor.close();
        processor = processor();

        goOn(5);
        broker.close();
        broker();

        goOn(5);
        sink.terminate();
        Service second = processor();
        sink();
        goOn(10);
        processor.terminate();
        goOn(5);
        publishPackets(FRAMES);

        assertThat(ingest.exitStatus()).as(ingest.log()).isZero();
        Needs.eventually("all masks", () -> written("door") + written("yard") == 2 * FRAMES);
        second.terminate();
        assertUndisturbed(images);
    }

    private void assertUndisturbed(Path images) throws Exception {
        List<Long> numbers = LongStream.range(0, FRAMES).boxed().toList();
        List<Timings> published = Cluster.timings(broker, "saccade");
        assertThat(published).map(Timings::sourcePartition).contains(0, 1);
        assertThat(Cluster.read(broker, "saccade.frames")).hasSize(2 * FRAMES);
        assertThat(Cluster.read(broker, "saccade.masks")).hasSize(2 * FRAMES);
        for (String camera : CAMERAS) {
            assertThat(published.stream()
                            .filter(timings -> timings.camera().equals(camera))
                            .map(Timings::frame))
                    .isEqualTo(numbers);
            assertThat(Street.timings(folder.resolve("out").resolve(camera)))
                    .map(Timings::frame)
                    .isEqualTo(numbers);
        }
        try (Network network = OnnxNetwork.bundled(Compute.ONE_CORE);
                Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            CameraState state = new CameraState("door");
            for (Path image : ImageFiles.list(images)) {
                assertThat(folder.resolve("out/door/masks").resolve(image.getFileName()))
                        .hasBinaryContent(segmenter
                                .segment(state, Files.readAllBytes(image), Budget.parse("30%"))
                                .maskPng());
            }
        }
        Path calm = folder.resolve("calm");
        Cli.run(
                        "run",
                        Street.VIDEO,
                        "--camera",
                        "yard",
                        "--budget",
                        "30%",
                        "--out",
                        calm,
                        "--no-overlay",
                        "--no-viewer")
                .succeeded();
        assertThat(Street.masks(calm.resolve("yard")))
                .hasSize(FRAMES)
                .allSatisfy(mask -> assertThat(folder.resolve("out/yard/masks").resolve(mask.getFileName()))
                        .hasSameBinaryContentAs(mask));
    }
}
