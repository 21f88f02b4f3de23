package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.options.Addresses;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Timings;
import dev.saccade.protocol.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Services that come back after retention has deleted what they had not read. */
@Timeout(240)
@Tag("slow")
class RetentionTest {
    private static final String LOST_METRIC = "saccade_lost_frames_total{cause=\"expired\"} ";

    @TempDir
    Path folder;

    private Service start(String prefix, String ready, Object... args) throws Exception {
        Object[] all = Arrays.copyOf(args, args.length + 4);
        System.arraycopy(new Object[] {"--bootstrap", Cluster.bootstrap(), "--prefix", prefix}, 0, all, args.length, 4);
        Service service = new Service(folder, all);
        service.await(ready);
        return service;
    }

    private Service sink(String prefix, int metrics) throws Exception {
        return start(prefix, "Reading", "sink", "--out", folder.resolve("out"), "--no-viewer", "--metrics", metrics);
    }

    private int written() {
        return Street.masks(folder.resolve("out/door")).size();
    }

    @Test
    void everyGapIsInTheLogAMetricTheSummaryAndTheExitCode() throws Exception {
        Topics topics = Cluster.topics("gaps");
        byte[] image = Files.readAllBytes(Street.write(folder, 1, 1).resolve("000000.png"));
        int sinkPort = Addresses.free(0);
        int processorPort = Addresses.free(0);
        try (Service processor = start("gaps", "Processing", "process")) {
            try (Service sink = sink("gaps", sinkPort)) {
                Cluster.publish(topics.frames(), "door", image, FrameHeaders.NONE, 3);
                Needs.eventually("masks", () -> written() == 3);
                sink.terminate();
                assertThat(sink.log()).doesNotContain("Lost", "lost");
            }
            Cluster.publish(topics.frames(), "door", image, FrameHeaders.NONE, 4);
            Needs.eventually(
                    "timings",
                    () -> Cluster.timings(Cluster.bootstrap(), "gaps").size() == 7);
            processor.terminate();
        }
        Cluster.publish(topics.frames(), "door", image, FrameHeaders.NONE, 5);
        for (String topic : List.of(topics.frames(), topics.masks(), topics.timings())) {
            Cluster.expire(topic);
        }

        try (Service processor = start("gaps", "Processing", "process", "--metrics", processorPort);
                Service sink = sink("gaps", sinkPort)) {
            // No frame follows the gap as yet.
            processor.await("5 frames are lost: .*offsets 7 to 11 of gaps.frames");
            sink.await("9 frames are lost: .*offsets 3 to 11 of gaps.frames");
            // Committed past the gap, so that the next start does not report it again.
            try (Admin admin = Connection.to(Cluster.bootstrap()).admin()) {
                TopicPartition frames = new TopicPartition(topics.frames(), 0);
                Needs.eventually(
                        "a commit",
                        () -> new Offsets(admin)
                                        .committed(topics.processorGroup(), List.of(frames))
                                        .get(frames)
                                == 12);
            }
            Cluster.publish(topics.frames(), "door", image, FrameHeaders.NONE, 2);
            Needs.eventually("masks after the gap", () -> written() == 5);
            assertThat(Service.get(processorPort, "/metrics")).contains(LOST_METRIC + "5");
            assertThat(Service.get(sinkPort, "/metrics")).contains(LOST_METRIC + "9");
            assertThat(List.of(processor.terminate(), sink.terminate())).containsOnly(ExitCode.FAILED);
            assertThat(processor.log()).contains("Lost      5 frames deleted by retention");
            assertThat(sink.log()).contains("Lost      9 frames deleted by retention");
        }
    }

    @Test
    void aWaitingIngestReportsWhatExpiredAndSendsTheRestWhenTheProcessorIsBack() throws Exception {
        Topics topics = Cluster.topics("waiting");
        try (Service ingest = start("waiting", "", "ingest", Street.write(folder, 1, 10), "--ahead", 4)) {
            Needs.eventually(
                    "frames",
                    () -> Cluster.read(Cluster.bootstrap(), topics.frames()).size() == 4);
            Cluster.expire(topics.frames());
            ingest.await("4 frames are lost");
            try (Service processor = start("waiting", "Processing", "process")) {
                assertThat(ingest.exitStatus()).isEqualTo(ExitCode.FAILED);
                assertThat(ingest.log()).contains("Published 10", "Lost      4 frames");
                Needs.eventually(
                        "timings",
                        () -> Cluster.timings(Cluster.bootstrap(), "waiting").size() == 6);
                processor.await("4 frames are lost");
            }
        }
        assertThat(Cluster.timings(Cluster.bootstrap(), "waiting"))
                .map(Timings::frame)
                .containsExactly(4L, 5L, 6L, 7L, 8L, 9L);
    }
}
