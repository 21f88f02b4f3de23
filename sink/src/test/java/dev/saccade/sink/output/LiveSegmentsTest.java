package dev.saccade.sink.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.protocol.FrameHeaders;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiveSegmentsTest {
    private static final byte[] PNG = Results.png(32, 32, 1);
    private static final long START_MS = Instant.parse("2026-05-01T14:30:00Z").toEpochMilli();
    private static final long MB = 1 << 20;

    @TempDir
    Path out;

    private FileOutput start(Long maxBytes) {
        return new FileOutput(out, 960, new LiveSettings(Duration.ofMinutes(1), maxBytes), folder -> {});
    }

    /** A camera has ten frames a minute. */
    private static Result frame(String camera, String run, int frame, long offset) {
        return Results.live(Results.of(camera, run, frame, offset, false, PNG, PNG), "topic", START_MS + 6000 * offset);
    }

    private static void deliver(FileOutput output, int from, int to) throws IOException {
        for (int frame = from; frame < to; frame++) {
            output.accept(frame("door", "one", frame, frame));
        }
    }

    private void runSink(Long maxBytes, int from, int to) throws IOException {
        try (FileOutput output = start(maxBytes)) {
            deliver(output, from, to);
        }
    }

    private List<Path> segments(String camera) throws IOException {
        try (Stream<Path> all = Files.list(out.resolve(camera))) {
            return all.filter(path -> Files.exists(path.resolve("timings.jsonl")))
                    .sorted()
                    .toList();
        }
    }

    /** The camera's frames, after checking that each of a segment's four outputs has the same ones. */
    private List<Long> frames(String camera) throws IOException {
        List<Long> all = new ArrayList<>();
        for (Path segment : segments(camera)) {
            List<Long> frames = Files.readAllLines(segment.resolve("timings.jsonl")).stream()
                    .map(line -> Json.read(line.getBytes(UTF_8), Timings.class).frame())
                    .toList();
            assertThat(Files.readAllLines(segment.resolve("stats.jsonl"))).hasSameSizeAs(frames);
            assertThat(segment.resolve("masks").toFile().list()).hasSameSizeAs(frames);
            assertThat(DecodedVideo.read(segment.resolve("overlay.mp4"))).hasSameSizeAs(frames);
            all.addAll(frames);
        }
        return all;
    }

    private static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    private long diskBytes() throws IOException {
        try (Stream<Path> all = Files.walk(out)) {
            return all.filter(path -> path.toString().contains("2026-"))
                    .mapToLong(path -> Segment.onDisk(path.toFile().length()))
                    .sum();
        }
    }

    @Test
    void aSegmentStartsWithEachMinuteRunAndTopicInTheCamerasOneFolder() throws IOException {
        runSink(null, 5, 22);
        try (FileOutput output = start(null)) {
            output.accept(frame("door", "two", 0, 22));
            output.accept(
                    Results.live(Results.of("door", "three", 0, 0, false, PNG, PNG), "new topic", START_MS + 132_000));
        }
        assertThat(segments("door"))
                .map(path -> path.getFileName().toString())
                .containsExactly(
                        "2026-05-01T14-30-30Z",
                        "2026-05-01T14-31-00Z",
                        "2026-05-01T14-32-00Z",
                        "2026-05-01T14-32-12Z",
                        "2026-05-01T14-32-12Z-2");
        assertThat(frames("door")).startsWith(range(5, 22).toArray(Long[]::new)).endsWith(21L, 0L, 0L);
        assertThat(out.resolve("door-2")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"0, 4", "7, 9", "7, 10", "7, 11", "7, 23", "12, 15"})
    void everyFrameIsWrittenOnceWhereverTheKillComes(int flushed, int killed) throws IOException {
        FileOutput output = start(null);
        deliver(output, 0, flushed);
        output.flush();
        deliver(output, flushed, killed);
        runSink(null, Math.max(0, flushed - 3), 25);
        assertThat(frames("door")).isEqualTo(range(0, 25));
        assertThat(segments("door")).hasSize(3);
    }

    @Test
    void theLimitHoldsAcrossCamerasAndRestartsAndTheOldestGoFirst() throws IOException {
        try (FileOutput output = start(MB)) {
            output.accept(frame("gone", "one", 0, 0));
        }
        for (int restart = 0; restart < 3; restart++) {
            try (FileOutput output = start(MB)) {
                for (int frame = 100 * restart + 1; frame <= 100 * restart + 100; frame++) {
                    output.accept(frame("door", "one", frame, 2L * frame));
                    output.accept(frame("yard", "one", frame, 2L * frame + 1));
                    output.flush();
                    assertThat(output.liveBytes()).isLessThanOrEqualTo(MB);
                }
            }
            assertThat(diskBytes()).isBetween(3 * MB / 4, MB + MB / 20);
        }
        assertThat(segments("gone")).isEmpty();
        for (String camera : List.of("door", "yard")) {
            List<Long> frames = frames(camera);
            assertThat(frames).hasSizeBetween(30, 99).isEqualTo(range(frames.get(0), 301));
        }
    }

    @Test
    void aSegmentEndsEarlyRatherThanOutgrowTheLimit() throws IOException {
        try (FileOutput output = start(MB)) {
            for (int frame = 0; frame < 600; frame++) {
                output.accept(Results.live(frame("door", "one", frame, frame), "topic", START_MS + 100L * frame));
            }
        }
        List<Long> frames = frames("door");
        assertThat(frames).hasSizeBetween(150, 256).isEqualTo(range(frames.get(0), 600));
    }

    @Test
    void onlySaccadesOwnLiveSegmentsAreDeleted() throws IOException {
        Path released = Files.createDirectories(out.resolve("door/masks")).getParent();
        Files.writeString(released.resolve(".run"), "topic\nzero\ndoor\n");
        List<Path> kept =
                new ArrayList<>(List.of(Files.write(released.resolve("masks/000000.png"), new byte[2 << 20])));
        try (FileOutput output = start(MB)) {
            Result recorded = Results.of("file", "one", 0, 0, false, PNG, PNG);
            output.accept(recorded);
            output.accept(Results.with(
                    Results.of("played", "one", 0, 0, false, PNG, PNG),
                    new FrameHeaders(0L, "one", 0L, true, null, false, true, null, List.of()),
                    "topic",
                    0));
            deliver(output, 0, 41);
        }
        List<Path> first = segments("door-2");
        Path renamed = Files.move(first.get(0), first.get(0).resolveSibling("incident"));
        Path outside = Files.move(first.get(1).resolve("masks"), out.resolve("saved"));
        Files.createSymbolicLink(first.get(1).resolve("masks"), outside);
        kept.addAll(List.of(
                out.resolve("file/masks/000000.png"),
                out.resolve("played/masks/000000.png"),
                renamed.resolve("masks/000000.png"),
                outside.resolve("000010.png"),
                Files.writeString(first.get(2).resolve("notes.txt"), "mine")));
        runSink(MB, 41, 400);
        assertThat(kept).allMatch(Files::exists);
        assertThat(first.get(2).toFile().list()).containsExactly("notes.txt");
        assertThat(first.get(3)).doesNotExist();
    }

    /** Segments, unlike run folders, are named after a time, so the results are given one. */
    private static Result marked(Boolean live, String camera, int frame) {
        Result result = Results.of(camera, "one", frame, frame, false, PNG, PNG);
        FrameHeaders headers = new FrameHeaders((long) frame, "one", null, live, null, false);
        return Results.with(result, headers, "topic", START_MS + 6000L * frame);
    }

    private List<Long> framesOfRunFolder(String name) throws IOException {
        return Files.readAllLines(out.resolve(name).resolve("timings.jsonl")).stream()
                .map(line -> Json.read(line.getBytes(UTF_8), Timings.class).frame())
                .toList();
    }

    @Test
    void framesWithNoLiveHeaderAreKeptUpToTheLimitAndThenGoToSegmentsAcrossRestarts() throws IOException {
        for (int restart = 0; restart < 6; restart++) {
            try (FileOutput output = start(MB)) {
                for (int frame = Math.max(0, 100 * restart - 3); frame < 100 * restart + 100; frame++) {
                    output.accept(marked(null, "door", frame));
                    output.accept(marked(false, "recording", frame));
                }
            }
        }
        List<Long> kept = framesOfRunFolder("door");
        // A mask takes a block of 4 kB.
        assertThat(kept).hasSizeBetween(180, 256).isEqualTo(range(0, kept.size()));
        List<Long> latest = frames("door-2");
        assertThat(latest).hasSizeBetween(60, 256).isEqualTo(range(latest.get(0), 600));
        assertThat(diskBytes()).isLessThan(MB + MB / 20);
        assertThat(framesOfRunFolder("recording")).isEqualTo(range(0, 600));

        Files.move(
                out.resolve("door"),
                Files.createDirectory(out.resolve("archive")).resolve("door"));
        try (FileOutput output = start(MB)) {
            output.accept(marked(null, "yard", 0));
        }
        assertThat(framesOfRunFolder("yard")).as("once there is room again").containsExactly(0L);
    }

    @ParameterizedTest
    @CsvSource({"1", "100"})
    void noFrameIsRepeatedByAKillJustAfterTheChangeToSegmentsWhateverTheNextLimit(long nextMb) throws IOException {
        FileOutput killed = start(MB);
        int next = 0;
        while (killed.liveBytes() == 0) {
            killed.accept(marked(null, "door", next++));
        }
        try (FileOutput output = start(nextMb * MB)) {
            for (int frame = next - 5; frame < next + 5; frame++) {
                output.accept(marked(null, "door", frame));
            }
        }
        assertThat(Stream.concat(framesOfRunFolder("door").stream(), frames("door-2").stream())
                        .sorted())
                .isEqualTo(range(0, next + 5));
    }

    @Test
    void aSegmentThatCannotBeDeletedStopsNothing() throws IOException {
        runSink(MB, 0, 11);
        Path oldest = segments("door").get(0);
        // Permissions would not stop root.
        Files.createDirectories(oldest.resolve("overlay-2.mp4/in the way"));
        runSink(MB, 11, 400);
        assertThat(oldest).exists();
        assertThat(diskBytes()).isLessThan(MB + MB / 10);
    }

    @Test
    void aLaterCommandKeepsTheFoldersLimitAndOneWithNoLiveCameraDeletesNothing() throws IOException {
        runSink(500_000 * MB, 0, 300);
        try (FileOutput output = start(null)) {
            assertThat(output.liveLimitBytes()).isEqualTo(500_000 * MB);
        }
        try (FileOutput output = start(MB)) {
            output.accept(Results.of("file", "one", 0, 0, false, PNG, PNG));
            output.flush();
        }
        assertThat(frames("door")).hasSize(300);
    }

    @Test
    void theDefaultLimitLeavesMostOfTheDiskFree() throws IOException {
        try (FileOutput output = start(null)) {
            assertThat(output.liveLimitBytes())
                    .isBetween(1L, Math.min(10L << 30, Files.getFileStore(out).getUsableSpace() / 4));
        }
    }

    @Test
    void aSegmentThatIsMovedAwayWhileItIsWrittenIsFollowedByANewOne() throws IOException {
        try (FileOutput output = start(null)) {
            deliver(output, 0, 3);
            Files.move(out.resolve("door"), out.resolve("kept"));
            output.flush();
            deliver(output, 3, 6);
        }
        assertThat(frames("door")).isEqualTo(range(3, 6));
    }

    @Test
    void aRecordWithUnreadableHeadersStaysInItsCamerasSegment() throws IOException {
        try (FileOutput output = start(null)) {
            deliver(output, 0, 1);
            output.accept(Results.with(
                    Results.of("door", "", 1, 1, false, null, null), FrameHeaders.NONE, "topic", START_MS + 1));
            deliver(output, 2, 3);
        }
        assertThat(segments("door")).hasSize(1);
        assertThat(Files.readAllLines(segments("door").get(0).resolve("timings.jsonl")))
                .hasSize(3);
    }
}
