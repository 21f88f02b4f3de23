package dev.saccade.sink.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.media.MemoryPool;
import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Json;
import dev.saccade.protocol.Stats;
import dev.saccade.protocol.Timings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileOutputTest {
    /** Class 255 is tinted black, so the overlay stays grey. */
    private static final byte[] MASK = Results.png(161, 121, 255);

    @TempDir
    Path root;

    private Path out;

    @BeforeEach
    void chooseFolder() {
        out = root.resolve("out");
    }

    private FileOutput start() {
        return new FileOutput(out, FileOutput.DEFAULT_OVERLAY_SIDE, LiveSettings.DEFAULT, folder -> {});
    }

    /** A frame whose brightness tells its number. */
    private static Result frame(String camera, String run, int frame, long offset) {
        return Results.of(camera, run, frame, offset, false, Results.png(161, 121, 20 * frame), MASK);
    }

    /** Gives an output a range of the camera {@code door}, at offsets equal to the frame numbers. */
    private static void deliver(FileOutput output, int from, int to) throws IOException {
        for (int frame = from; frame < to; frame++) {
            output.accept(frame("door", "one", frame, frame));
        }
    }

    private void runSink(Result... results) throws IOException {
        try (FileOutput output = start()) {
            for (Result result : results) {
                output.accept(result);
            }
        }
    }

    private void runSink(int from, int to) throws IOException {
        try (FileOutput output = start()) {
            deliver(output, from, to);
        }
    }

    /** The files that are not hidden. */
    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .filter(name -> !name.matches("out/(\\.runs/.*|[^/]+/\\.(run|checkpoint|unmarked))"))
                    .sorted()
                    .toList();
        }
    }

    private List<Long> timingsOf(String folder) throws IOException {
        return Files.readAllLines(out.resolve(folder).resolve("timings.jsonl")).stream()
                .map(line -> Json.read(line.getBytes(UTF_8), Timings.class).frame())
                .toList();
    }

    private void assertEveryFrameOnce(String folder, int count) throws IOException {
        assertThat(timingsOf(folder))
                .isEqualTo(LongStream.range(0, count).boxed().toList());
        assertThat(files())
                .filteredOn(name -> name.startsWith("out/" + folder + "/"))
                .hasSize(count + 3);
        assertThat(Files.readAllLines(out.resolve(folder).resolve("stats.jsonl")))
                .map(line -> Json.read(line.getBytes(UTF_8), Stats.class).frame())
                .isEqualTo(timingsOf(folder));
        List<DecodedVideo.Frame> video = DecodedVideo.read(out.resolve(folder).resolve("overlay.mp4"));
        assertThat(video).hasSize(count);
        for (int frame = 0; frame < count; frame++) {
            assertThat(video.get(frame).millis()).isEqualTo(100L * frame);
            // The picture keeps 55% of its brightness, and video levels run from 16 to 235. Frames are 9 levels apart.
            assertThat((double) video.get(frame).luma()).isCloseTo(16 + 0.55 * 20 * frame * 219 / 255, within(4.0));
        }
    }

    @Test
    void aSecondRunGoesBesideTheFirst() throws IOException {
        runSink(frame("door", "one", 0, 0));
        runSink(frame("door", "two", 0, 1));
        assertEveryFrameOnce("door", 1);
        assertEveryFrameOnce("door-2", 1);
        assertThat(out.resolve("door/masks/000000.png")).hasBinaryContent(MASK);
    }

    @Test
    void aFolderHasTheClassesOfEachModelFromItsFirstFrameOn() throws IOException {
        ClassList one = new ClassList("one", List.of("floor"), List.of("#102030"));
        ClassList other = new ClassList("other", List.of("wall"), List.of("#405060"));
        runSink(Results.with(frame("door", "", 0, 0), one));
        runSink(Results.with(frame("door", "", 1, 1), one), Results.with(frame("door", "", 2, 2), other));
        assertThat(files()).filteredOn(name -> name.contains("classes")).hasSize(2);
        assertThat(out.resolve("door/classes.json")).hasBinaryContent(Json.write(one));
        assertThat(out.resolve("door/classes-from-000002.json")).hasBinaryContent(Json.write(other));
    }

    @Test
    void aRepeatedFrameNumberOverwritesNothing() throws IOException {
        runSink(frame("door", "", 5, 0), Results.of("door", "", 5, 1, false, MASK, Results.png(161, 121, 1)));
        assertThat(files()).contains("out/door/masks/000005.png", "out/door/masks/000005-0-1.png");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "..", "/etc/x", "a/../../b", "..\\x", "C:x", "nul", "a\0b", "%d.mp4", " ", ".runs"})
    void noCameraIdLeadsOutOfTheFolder(String camera) throws IOException {
        runSink(frame(camera, "", 0, 0));
        assertThat(files())
                .hasSize(4)
                .allMatch(file ->
                        file.matches("out/[^./][^/]*/(masks/000000.png|overlay.mp4|timings.jsonl|stats.jsonl)"));
    }

    @Test
    void aKillBeforeTheFirstFlushLeavesNoEmptyVideoAndLosesNothing() throws IOException {
        deliver(start(), 0, 3);
        assertThat(out.resolve("door/overlay.mp4")).doesNotExist();
        runSink(0, 5);
        assertEveryFrameOnce("door", 5);
    }

    /** The kill leaves half a timings line, and this much of a video fragment that no checkpoint covers. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 50, Integer.MAX_VALUE})
    void aKillDuringAFlushRepeatsNothingAndLosesNothing(int fragmentBytes) throws IOException {
        FileOutput killed = start();
        deliver(killed, 0, 3);
        killed.flush();
        Path video = out.resolve("door/overlay.mp4");
        long flushed = Files.size(video);
        byte[] checkpoint = Files.readAllBytes(out.resolve("door/.checkpoint"));
        deliver(killed, 3, 6);
        killed.flush();
        Files.write(out.resolve("door/.checkpoint"), checkpoint);
        Files.write(video, Arrays.copyOf(Files.readAllBytes(video), (int)
                Math.min(Files.size(video), flushed + fragmentBytes)));
        Files.writeString(out.resolve("door/timings.jsonl"), "{\"camera\":", StandardOpenOption.APPEND);

        Files.writeString(out.resolve("door/stats.jsonl"), "{\"camera\":", StandardOpenOption.APPEND);

        FileOutput killedAgain = start();
        deliver(killedAgain, 1, 5);
        killedAgain.flush();
        runSink(2, 8);
        assertEveryFrameOnce("door", 8);
    }

    /** Of what came after the last flush, the cut keeps the masks' names, and of the lines only those of one file. */
    @ParameterizedTest
    @ValueSource(strings = {"timings.jsonl", "stats.jsonl"})
    void aPowerCutRepeatsNothingAndLosesNothing(String shortened) throws IOException {
        FileOutput cut = start();
        deliver(cut, 0, 3);
        cut.flushToDisk();
        Path lines = out.resolve("door").resolve(shortened);
        byte[] onDisk = Files.readAllBytes(lines);
        deliver(cut, 3, 5);
        Files.write(lines, onDisk);
        List<Path> emptied = List.of(out.resolve("door/masks/000003.png"), out.resolve("door/masks/000004.png"));
        for (Path mask : emptied) {
            Files.write(mask, new byte[0]);
        }
        runSink(3, 8);
        assertEveryFrameOnce("door", 8);
        assertThat(emptied).allSatisfy(mask -> assertThat(mask).hasBinaryContent(MASK));
    }

    /** Delivers frames of a stream whose decoding order is 0, 3, 1, 2, 6, 4, 5, 9, 7, 8. */
    private static void deliverReordered(FileOutput output, int from, int to, boolean watermarkStuck)
            throws IOException {
        long[] offsets = {10, 12, 13, 11, 15, 16, 14, 18, 19, 17};
        for (int frame = from; frame < to; frame++) {
            long watermark = watermarkStuck
                    ? 3
                    : Arrays.stream(offsets).skip(frame).min().orElseThrow();
            FrameImage image = new FrameImage.File(Results.png(161, 121, 20 * frame));
            output.accept(Results.of(
                    "door",
                    "one",
                    frame,
                    Timings.Status.SEGMENTED,
                    offsets[frame],
                    watermark,
                    frame == 9,
                    () -> Optional.of(image),
                    MASK));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void framesInDisplayOrderAreWrittenOnceWhereverTheKillComes(boolean watermarkStuck) throws IOException {
        for (int flushed = 0; flushed < 7; flushed++) {
            FileOutput killed = start();
            deliverReordered(killed, 0, flushed, watermarkStuck);
            killed.flush();
            deliverReordered(killed, flushed, flushed + 2, watermarkStuck);
            try (FileOutput output = start()) {
                deliverReordered(output, Math.max(0, flushed - 2), 10, watermarkStuck);
            }
            assertEveryFrameOnce("door", 10);
            Files.move(out, root.resolve("done" + flushed));
        }
    }

    @Test
    void whatIsKeptOfTheWrittenOffsetsStaysSmallWhileAnotherCamerasResultWaits() {
        WrittenOffsets written = new WrittenOffsets(Map.of());
        for (long offset = 10; offset < 100_000; offset += 4) {
            written.add(0, offset + 2, 3);
            assertThat(written.contains(0, offset)).isFalse();
            written.add(0, offset, 3);
        }
        assertThat(written.contains(0, 10)).isTrue();
        assertThat(written.save().get(0).listed()).hasSizeLessThan(300);
    }

    private static Result omittedEnd(String run, long offset) {
        return Results.of("door", run, 9, Timings.Status.OMITTED, offset, offset, true, Optional::empty, null);
    }

    @Test
    void anOmittedPacketEndsARunButGetsNoLineAndNoFolder() throws IOException {
        try (FileOutput output = start()) {
            deliver(output, 0, 2);
            output.accept(omittedEnd("one", 2));
            assertEveryFrameOnce("door", 2);
            output.accept(omittedEnd("two", 3));
        }
        assertThat(out.resolve("door-2")).doesNotExist();
    }

    @Test
    void aRecordWithNoRunIsFiledOnceThoughTheLastResultHasALowerOffset() throws IOException {
        Result first = frame("door", "one", 0, 0);
        Result rejected = Results.of("door", "", 1, Timings.Status.REJECTED, 2, 1, false, Optional::empty, null);
        runSink(first, rejected, omittedEnd("one", 1));
        runSink(rejected, omittedEnd("one", 1));
        assertThat(timingsOf("door")).containsExactly(0L, 1L);
        assertThat(out.resolve("door-2")).doesNotExist();
    }

    @Test
    void withNoOverlayNoImageIsAskedFor() throws IOException {
        try (FileOutput output = new FileOutput(out, FileOutput.NO_OVERLAY, LiveSettings.DEFAULT, folder -> {})) {
            output.accept(Results.of(
                    "door",
                    "",
                    0,
                    Timings.Status.SEGMENTED,
                    0,
                    0,
                    false,
                    () -> {
                        throw new AssertionError("the image was fetched");
                    },
                    MASK));
        }
        assertThat(files())
                .containsExactly("out/door/masks/000000.png", "out/door/stats.jsonl", "out/door/timings.jsonl");
    }

    @Test
    void aKillWhileTheFolderIsMadeDoesNotCostItsName() throws IOException {
        Result first = frame("door", "one", 0, 0);
        new RunFolders(out, new UnsyncedFiles()).folderFor(RunFolders.key(first), "door");
        Path entry;
        try (Stream<Path> index = Files.list(out.resolve(".runs"))) {
            entry = index.findFirst().orElseThrow();
        }
        // Undoes the last step, which renames the prepared folder into place.
        Files.move(out.resolve("door"), entry.resolveSibling(entry.getFileName() + ".folder"));
        runSink(first);
        assertEveryFrameOnce("door", 1);
        assertThat(out.resolve("door-2")).doesNotExist();
    }

    @Test
    void aRecordWithNoRunIsFiledOnceWithItsRunOrAloneAfterTheEnd() throws IOException {
        Result rejected = Results.of("door", "", 1, 1, false, null, null);
        Result last = Results.of("door", "one", 2, 2, true, MASK, MASK);
        runSink(frame("door", "one", 0, 0), rejected, last);
        runSink(rejected, last, Results.of("door", "", 3, 3, false, null, null));
        assertThat(timingsOf("door")).containsExactly(0L, 1L, 2L);
        assertThat(timingsOf("door-2")).containsExactly(3L);
    }

    @Test
    void aFolderOfTheFirstReleaseIsContinued() throws IOException {
        Path door = Files.createDirectories(out.resolve("door-2"));
        Files.writeString(door.resolve(".run"), "topic\none\ndoor\n");
        Files.writeString(
                door.resolve("timings.jsonl"),
                new String(frame("door", "one", 0, 0).json(), UTF_8) + "\n");
        Files.writeString(door.resolve("overlay.mp4"), "the earlier video");
        runSink(0, 3);
        assertThat(timingsOf("door-2")).containsExactly(0L, 1L, 2L);
        assertThat(door.resolve("overlay.mp4")).hasContent("the earlier video");
        assertThat(DecodedVideo.read(door.resolve("overlay-2.mp4"))).hasSize(2);
    }

    @Test
    void aVideoThatSomeoneReplacedIsLeftAlone() throws IOException {
        runSink(0, 2);
        Path video = Files.writeString(out.resolve("door/overlay.mp4"), "edited ".repeat(1000));
        runSink(2, 5);
        assertThat(video).hasContent("edited ".repeat(1000));
        assertThat(DecodedVideo.read(out.resolve("door/overlay-2.mp4"))).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 100})
    void camerasBeyondTheLimitsTakeTurnsAndEachGetsOneWholeVideo(int maxOpenFolders) throws IOException {
        long maxBytes = 10 << 20;
        AtomicLong clock = new AtomicLong();
        MemoryPool.Quota encoders = new MemoryPool.Quota(maxBytes);
        try (FileOutput output = new FileOutput(
                out, new Overlays(960, encoders, clock::get), LiveSettings.DEFAULT, folder -> {}, maxOpenFolders)) {
            for (int offset = 0; offset < 12 * 6; offset++) {
                output.accept(frame("camera" + offset % 12, "one", offset / 12, offset));
                assertThat(encoders.usedBytes()).isBetween(1L, maxBytes);
            }
            clock.addAndGet(TimeUnit.MINUTES.toNanos(1));
            output.flush();
            assertThat(encoders.usedBytes()).isZero();
        }
        for (int camera = 0; camera < 12; camera++) {
            assertEveryFrameOnce("camera" + camera, 6);
        }
    }

    @Test
    void whenEncodersRunOutTheFirstCamerasKeepTheirs() throws IOException {
        byte[] image = Results.png(161, 121, 100);
        try (FileOutput output = new FileOutput(
                out,
                new Overlays(960, new MemoryPool.Quota(10 << 20), () -> 0),
                LiveSettings.DEFAULT,
                folder -> {},
                100)) {
            for (int offset = 0; offset < 12 * 3; offset++) {
                output.accept(Results.of("camera" + offset % 12, "one", offset / 12, offset, false, image, MASK));
            }
        }
        assertThat(DecodedVideo.read(out.resolve("camera0/overlay.mp4")))
                .map(DecodedVideo.Frame::key)
                .containsExactly(true, false, false);
        assertThat(DecodedVideo.read(out.resolve("camera9/overlay.mp4")))
                .map(DecodedVideo.Frame::key)
                .containsExactly(true, true, true);
    }

    /** Reading the earlier lines again would find the damage, and refuse the file. */
    @Test
    void openingAFolderAgainDoesNotReadItsEarlierTimings() throws IOException {
        runSink(0, 3);
        Path timings = out.resolve("door/timings.jsonl");
        Files.writeString(timings, Files.readString(timings).replace('{', '?'));
        runSink(0, 4);
        assertThat(Files.readAllLines(timings)).hasSize(4);
    }

    @Test
    void aLargeFrameIsScaledDownForTheVideo() throws IOException {
        byte[] large = Results.png(3840, 200, 0);
        runSink(Results.of("wide", "", 0, 0, false, large, large));
        assertThat(DecodedVideo.read(out.resolve("wide/overlay.mp4")))
                .map(frame -> frame.width() + "x" + frame.height())
                .containsExactly("960x50");
    }

    @Test
    void aFreeNameIsFoundInFewSteps() {
        assertThat(IntStream.range(0, 70)).allMatch(taken -> UniqueNames.find(1, n -> n, n -> n <= taken) == taken + 1);
        AtomicLong checks = new AtomicLong();
        assertThat(UniqueNames.<Integer>find(1, n -> n, n -> checks.incrementAndGet() > 0 && n <= 1_000_000))
                .isEqualTo(1_000_001);
        assertThat(checks).hasValueLessThan(45);
    }
}
