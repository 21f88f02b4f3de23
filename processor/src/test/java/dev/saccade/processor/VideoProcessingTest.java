package dev.saccade.processor;

import static dev.saccade.processor.TestPartition.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.saccade.engine.InferenceExecutor;
import dev.saccade.engine.Settings;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.net.Trust;
import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.HeaderCodec;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Reject;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import dev.saccade.scene.Drive;
import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The processor on H.264 and H.265 packets. */
class VideoProcessingTest {
    private static final int FRAMES = 20;
    private static final String H264 = "libx264 -x264-params keyint=8:scenecut=0:b-adapt=0:bframes=2";
    private static final String H265 = "libx265 -x265-params log-level=none:keyint=8:scenecut=0:b-adapt=0:bframes=2";

    private static Network network;
    private static SegmenterPool segmenters;

    @TempDir
    Path folder;

    @BeforeAll
    static void load() {
        network = OnnxNetwork.bundled(Compute.ONE_CORE);
        segmenters = new SegmenterPool(network, Settings.DEFAULT, 1, new InferenceExecutor(1));
    }

    @AfterAll
    static void unload() {
        segmenters.close();
        network.close();
    }

    private List<SourceFrame> clip(String codec, Double fps, FrameFormat format) throws Exception {
        boolean present = Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(path -> Files.isExecutable(Path.of(path, "ffmpeg")));
        assumeTrue(present || "true".equals(System.getenv("CI")), "ffmpeg is not on the PATH");
        String command = "ffmpeg -v quiet -y -f rawvideo -pix_fmt bgr24 -s 96x64 -r 10 -i - -pix_fmt yuv420p -c:v "
                + codec + " clip.mp4";
        Process ffmpeg = new ProcessBuilder(command.split(" ", -1))
                .directory(folder.toFile())
                .start();
        try (OutputStream input = ffmpeg.getOutputStream()) {
            Drive drive = new Drive(1, 96, 64);
            for (int frame = 0; frame < FRAMES; frame++) {
                input.write(drive.at(frame / 10.0).bgr());
            }
        }
        assertThat(ffmpeg.waitFor()).isZero();
        Sources.Selection selection = new Sources.Selection(fps, Long.MAX_VALUE, format);
        try (Source source = new Sources(
                        List.of(), List.of(), false, selection, Duration.ZERO, "tcp", Trust.SYSTEM, false)
                .open(List.of(folder.resolve("clip.mp4").toString()))
                .get(0)) {
            return Stream.generate(source::next).takeWhile(Objects::nonNull).toList();
        }
    }

    private List<SourceFrame> packets() throws Exception {
        return clip(H264, null, FrameFormat.AUTO);
    }

    private static List<Long> range(int from, int to) {
        return LongStream.range(from, to).boxed().toList();
    }

    private static List<String> undisturbed(List<SourceFrame> frames) {
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames, true);
            return partition.process().masks();
        }
    }

    @Test
    void masksComeInDisplayOrderAndOnlyTheLastHasTheEnd() throws Exception {
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(packets(), true);
            partition.process().assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED)).isEqualTo(range(0, FRAMES));
            assertThat(partition.timings()).map(Timings::sourceOffset).startsWith(0L, 2L, 3L, 1L);
            assertThat(partition.outputs(TOPICS.timings()).map(record -> HeaderCodec.read(record.headers())))
                    .filteredOn(FrameHeaders::end)
                    .map(FrameHeaders::frame)
                    .containsExactly(FRAMES - 1L);
            assertThat(partition.recordsReadAgain).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({
        H264 + ", , AUTO",
        H264 + ":open-gop=1, , AUTO",
        H264 + ":bframes=0:intra-refresh=1, , AUTO",
        H265 + ", , AUTO",
        H264 + ", 4, AUTO",
        H264 + ", , JPEG"
    })
    void aRestartAfterAnyRecordChangesNoMask(String codec, Double fps, FrameFormat format) throws Exception {
        List<SourceFrame> frames = clip(codec, fps, format);
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames, true);
            partition.process(offset -> {
                // So that checkpoints fall at every place in a group of pictures.
                partition.nowMs += 4000;
                return true;
            });
            partition.assertAccountedFor();
            assertThat(partition.masks()).hasSize(fps == null ? FRAMES : 8).isEqualTo(undisturbed(frames));
            assertThat(partition.frames(Timings.Status.OMITTED))
                    .hasSize(frames.size() - partition.masks().size());
        }
    }

    @Test
    void camerasThatHaveNoRoomForADecoderGetTheSameMasks() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters, 1)) {
            for (int i = 0; i < FRAMES; i++) {
                partition.publish("other", frames.get(i), "run", false, i == FRAMES - 1);
                partition.publish("door", frames.get(i), "run", false, i == FRAMES - 1);
            }
            partition.process().assertAccountedFor();
            assertThat(partition.recordsReadAgain).isPositive();
            assertThat(partition.masks()).containsSubsequence(undisturbed(frames));
        }
    }

    @Test
    void ofTwoProducersWithOneIdTheLaterIsUndisturbedAndTheEarlierIsToldWhy() throws Exception {
        List<SourceFrame> earlier = clip(H265, null, FrameFormat.AUTO);
        List<SourceFrame> later = packets();
        // With no room for decoders, each is rebuilt from the topic, where the two runs are mixed.
        try (TestPartition partition = new TestPartition(segmenters, 1)) {
            partition.publish("other", later.get(0), "run", false, false);
            for (int i = 0; i < FRAMES; i++) {
                partition.publish("door", earlier.get(i), "earlier", false, i == FRAMES - 1);
                partition.publish("door", later.get(i), "later", false, i == FRAMES - 1);
            }
            partition.process();
            assertThat(partition.recordsReadAgain).isPositive();
            assertThat(partition.masks()).endsWith(undisturbed(later).toArray(String[]::new));
            assertThat(partition.outputs(TOPICS.rejects())).hasSize(FRAMES - 1).allSatisfy(reject -> {
                assertThat(Json.read(reject.value(), Reject.class).reason()).contains("another producer", "--camera");
                assertThat(HeaderCodec.read(reject.headers()).run()).isEmpty();
            });
            partition.idle(Duration.ofSeconds(3));
            partition.assertAccountedFor();
        }
    }

    @Test
    void aLiveFrameIsNotSkippedForAnotherProducersAndTheEarlierReturnsWhenTheLaterStops() throws Exception {
        List<SourceFrame> images = clip(H264, null, FrameFormat.JPEG);
        try (TestPartition partition = new TestPartition(segmenters)) {
            List<String> runs = List.of("earlier", "later", "earlier");
            for (int i = 0; i < runs.size(); i++) {
                partition.publish("door", images.get(i), runs.get(i), true, false);
            }
            partition.newest.fetched(0, "door".getBytes(UTF_8), "later", 1, true, false);
            partition.newest.fetched(0, "door".getBytes(UTF_8), "earlier", 2, true, false);
            partition.process().nowMs += 11_000;
            partition.publish("door", images.get(3), "earlier", true, false);
            partition.process().assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED)).containsExactly(1L, 3L);
            assertThat(partition.frames(Timings.Status.REJECTED)).containsExactly(2L);
        }
    }

    @Test
    void aSilentStreamGetsItsLastMasksAndCanGoOn() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames.subList(0, 4), false);
            partition.process().restart();
            partition.idle(Duration.ofSeconds(3));
            partition.assertAccountedFor();
            partition.restart();

            // Frame 6 is sent before frames 4 and 5, and must wait for them.
            partition.publishAll(frames.subList(4, 5), false);
            partition.process().idle(Duration.ofMinutes(2));
            assertThat(partition.masks()).hasSize(4);
            partition.publishAll(frames.subList(5, FRAMES), true);
            assertThat(partition.process().masks()).isEqualTo(undisturbed(frames));
        }
    }

    @Test
    void aLiveCameraThatStallsBeforeItsBFramesSkipsThem() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters)) {
            frames.subList(0, 2).forEach(frame -> partition.publish("door", frame, "run", true, false));
            partition.process().idle(Duration.ofSeconds(3));
            frames.subList(2, 7).forEach(frame -> partition.publish("door", frame, "run", true, false));
            partition.process().idle(Duration.ofSeconds(3));
            partition.assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED)).containsExactly(0L, 3L, 4L, 5L, 6L);
        }
    }

    @Test
    void aStreamThatStopsBeforeItsBFramesIsFinishedByANewRunOrInTheEnd() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters)) {
            for (String run : List.of("one", "two")) {
                frames.subList(0, 2).forEach(frame -> partition.publish("door", frame, run, false, false));
            }
            partition.process().idle(Duration.ofMinutes(4));
            partition.assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED)).containsExactly(0L, 3L, 0L, 3L);
        }
    }

    @Test
    void aLostH264PacketGivesMarkedMasksThatNoRestartChanges() throws Exception {
        List<SourceFrame> frames = new ArrayList<>(packets());
        frames.remove(12);
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames, true);
            partition.process(offset -> true).assertAccountedFor();
            assertThat(partition.masks()).hasSize(FRAMES - 1).isEqualTo(undisturbed(frames));
            List<Long> damaged = List.of(12L, 13L, 15L);
            assertThat(partition.timings())
                    .filteredOn(Timings::damaged)
                    .map(Timings::frame)
                    .isEqualTo(damaged);
            assertThat(partition.outputs(TOPICS.stats()).map(record -> Json.read(record.value(), Stats.class)))
                    .filteredOn(Stats::damaged)
                    .map(Stats::frame)
                    .isEqualTo(damaged);
            assertThat(partition.outputs(TOPICS.masks()).map(record -> HeaderCodec.read(record.headers())))
                    .filteredOn(FrameHeaders::damaged)
                    .map(FrameHeaders::frame)
                    .isEqualTo(damaged);
        }
    }

    @Test
    void aLateStartAndALostH265PacketAreRejectedWithTheirCauseUntilTheNextKeyFrame() throws Exception {
        List<SourceFrame> frames = new ArrayList<>(
                clip(H265 + ":open-gop=0", null, FrameFormat.AUTO).subList(6, FRAMES));
        frames.remove(12 - 6);
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames, true);
            partition.process().assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED))
                    .containsExactly(8L, 9L, 10L, 11L, 16L, 17L, 18L, 19L);
            assertThat(partition
                            .outputs(TOPICS.rejects())
                            .map(record ->
                                    Json.read(record.value(), Reject.class).reason())
                            .distinct())
                    .containsExactly(
                            "the packet cannot be decoded: its key frame is missing, as when a stream starts between two",
                            "the packet cannot be decoded: a packet is missing since the last key frame");
        }
    }

    @Test
    void whatRetentionDeletedUnderARestartIsStillAccountedFor() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames.subList(0, 6), false);
            partition.process().restart();
            partition.logStart = 6;
            partition.publishAll(frames.subList(6, FRAMES), true);
            partition.process().assertAccountedFor();
            assertThat(partition.frames(Timings.Status.SEGMENTED))
                    .endsWith(range(8, FRAMES).toArray(Long[]::new));
        }
    }

    @Test
    void aLiveCameraThatIsFarBehindJumpsToItsNewestKeyFrame() throws Exception {
        List<SourceFrame> frames = clip(H265, null, FrameFormat.AUTO);
        try (TestPartition partition = new TestPartition(segmenters)) {
            for (int i = 0; i < FRAMES; i++) {
                partition.publish("door", frames.get(i), "run", true, i == FRAMES - 1);
                if (i < 3) {
                    partition.process();
                } else {
                    partition.newest.fetched(
                            0,
                            "door".getBytes(UTF_8),
                            "run",
                            i,
                            true,
                            frames.get(i).packet().keyFrame());
                }
            }
            partition.process().assertAccountedFor();
            assertThat(partition.frames(Timings.Status.REJECTED)).isEmpty();
            assertThat(partition.frames(Timings.Status.SEGMENTED)).containsExactly(0L, 17L, 18L, 19L);
            assertThat(partition.timings())
                    .filteredOn(timings -> timings.sourceOffset() >= 3 && timings.sourceOffset() <= 9)
                    .allMatch(timings -> timings.videoDecodeMs() == 0);
        }
    }

    @Test
    void liveCamerasWhoseFramesAreWaitingShareACommitForAShortTime() throws Exception {
        SourceFrame image = clip(H264, null, FrameFormat.JPEG).get(0);
        List<Boolean> commits = new ArrayList<>();
        try (TestPartition partition = new TestPartition(segmenters)) {
            for (int camera = 0; camera < 5; camera++) {
                partition.publish("camera" + camera, image, "run", true, false);
                partition.newest.fetched(0, ("camera" + camera).getBytes(UTF_8), "run", camera, true, false);
            }
            partition.process(offset -> {
                commits.add(partition.context.committed());
                partition.context.resetCommit();
                partition.nowMs += 50;
                return false;
            });
        }
        assertThat(commits).containsExactly(false, false, true, false, true);
    }

    @Test
    void aRecordingIsCommittedAtOnceOnlyForItsFirstMaskOrWhenNothingFollows() throws Exception {
        List<SourceFrame> frames = packets();
        List<Boolean> commits = new ArrayList<>();
        try (TestPartition partition = new TestPartition(segmenters)) {
            partition.publishAll(frames, false);
            partition.newest.setLag(0, 1000);
            partition.process(offset -> {
                commits.add(partition.context.committed());
                partition.context.resetCommit();
                partition.newest.setLag(0, offset < frames.size() - 3 ? 1000 : 1);
                return false;
            });
        }
        assertThat(commits.subList(0, commits.size() - 2)).containsOnlyOnce(true);
        assertThat(commits).endsWith(true);
    }

    @Test
    void aPacketNeedsOnlyItsCodecHeaderAndIsThenNumberedInDisplayOrder() throws Exception {
        List<SourceFrame> frames = packets();
        try (TestPartition partition = new TestPartition(segmenters)) {
            for (SourceFrame frame : frames) {
                Headers headers = partition.publish("door", frame, "", false, false);
                List.of("frame", "live", "key-frame", "sequence", "reorder-depth")
                        .forEach(headers::remove);
            }
            partition.process().idle(Duration.ofSeconds(3));
            assertThat(partition.masks()).isEqualTo(undisturbed(frames));
        }
    }
}
