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
import dev.saccade.ingest.source.ImageFiles;
import dev.saccade.protocol.Timings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each service is a process of its own here, the broker too, so that any of them can be killed. */
@Timeout(420)
class FaultTest {
    private static final int FRAMES = Street.VIDEO_FRAMES;
    /** One sends images and the other video with B-frames. They fall on different partitions of two. */
    private static final List<String> CAMERAS = List.of("door", "yard");

    private final List<Service> services = new ArrayList<>();
    private final int port = Addresses.free(0);
    private final String broker = "127.0.0.1:" + port;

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

    private int written() {
        return CAMERAS.stream()
                .mapToInt(camera ->
                        Street.masks(folder.resolve("out").resolve(camera)).size())
                .sum();
    }

    /**
     * Lets some more frames through, and checks that others are still to come, so that the next fault hits work in
     * progress.
     */
    private void goOn(int frames) throws Exception {
        int target = written() + frames;
        Needs.eventually("progress", () -> written() >= target);
        assertThat(written()).isLessThan(2 * FRAMES);
    }

    @Test
    void afterEveryKindOfFaultTheOutputIsThatOfAnUndisturbedRun() throws Exception {
        Path images = Street.write(folder, 1, FRAMES);
        Service broker = broker();
        Service sink = sink();
        Service processor = processor();
        // A short lead ties the pace to the sink's, so that no fault finds the work already done.
        Service ingest = start(
                "",
                "ingest",
                images,
                Street.VIDEO,
                "--camera",
                CAMERAS.get(0),
                "--camera",
                CAMERAS.get(1),
                "--bootstrap",
                this.broker,
                "--ahead",
                2);

        goOn(70);
        sink.close();
        assertThat(CAMERAS.stream().map(camera -> folder.resolve("out/" + camera + "/overlay.mp4")))
                .allSatisfy(video -> assertThat(Street.read(video)).isNotEmpty());
        sink = sink();

        goOn(10);
        processor.close();
        processor = processor();

        goOn(10);
        broker.close();
        broker();

        goOn(10);
        sink.terminate();
        Service second = processor();
        sink();
        goOn(20);
        processor.terminate();
        goOn(10);

        assertThat(ingest.exitStatus()).as(ingest.log()).isZero();
        Needs.eventually("all masks", () -> written() == 2 * FRAMES);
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
