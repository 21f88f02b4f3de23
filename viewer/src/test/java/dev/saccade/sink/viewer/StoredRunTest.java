package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.protocol.ClassList;
import dev.saccade.protocol.Timings;
import dev.saccade.sink.output.FileOutput;
import dev.saccade.sink.output.LiveSettings;
import dev.saccade.sink.output.Result;
import dev.saccade.sink.output.Results;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredRunTest {
    private static final ClassList CLASSES =
            new ClassList("m", List.of("ground", "thing"), List.of("#000000", "#ffffff"));

    @TempDir
    Path out;

    private FileOutput open() {
        return new FileOutput(out, 64, new LiveSettings(Duration.ofSeconds(5), null), folder -> {});
    }

    /** Each of 80 frames has its own, and neighbours are further apart than the video's coding error. */
    private static int level(int number) {
        return 3 * (7 * number % 80);
    }

    /** The tint of class 0 leaves 55% of its picture's level. */
    private static Result frame(int number, boolean withImage) {
        byte[] image = withImage ? Results.png(64, 48, level(number)) : null;
        return Results.with(Results.of("door", "run", number, number, false, image, Results.png(64, 48, 0)), CLASSES);
    }

    private static int levelOf(Snapshot snapshot) throws IOException {
        return ImageIO.read(new ByteArrayInputStream(snapshot.image())).getRGB(32, 24) & 255;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyPositionHasItsOwnPictureInAnyOrderAlsoAcrossALiveCamerasSegments(boolean live) throws IOException {
        try (FileOutput files = open()) {
            for (int number = 0; number < 80; number++) {
                files.accept(live ? Results.live(frame(number, true), "topic", 200L * number) : frame(number, true));
                if (number % 7 == 0) {
                    files.flush();
                }
            }
        }
        try (StoredRun run = new StoredRun(out)) {
            assertThat(run.overview("door", "", 0).detail().timeline().last()).isEqualTo(79);
            for (int position : List.of(79, 3, 4, 61, 59, 60, 0)) {
                Snapshot snapshot = run.at("door", position).orElseThrow();
                assertThat(snapshot.frame()).isEqualTo(position);
                assertThat(snapshot.classes()).isEqualTo(CLASSES);
                assertThat((double) levelOf(snapshot)).isCloseTo(0.55 * level(position), within(3.0));
            }
            assertThat(run.at("door", 80)).isEmpty();
            assertThat(run.at("../door", 0)).isEmpty();
        }
    }

    @Test
    void anOverlayThatLacksAFrameIsNotShownBesideTheWrongMask() throws IOException {
        try (FileOutput files = open()) {
            for (int number = 0; number < 5; number++) {
                files.accept(frame(number, number > 0));
            }
        }
        try (StoredRun run = new StoredRun(out.resolve("door"))) {
            assertThat(run.at("door", 1).orElseThrow()).matches(one -> one.image() == null && one.mask().length > 0);
        }
    }

    @Test
    void timingsThatAnEditorSavedOrACrashCutShortStillOpen() throws IOException {
        try (FileOutput files = open()) {
            for (int number = 0; number < 5; number++) {
                files.accept(frame(number, true));
            }
        }
        Path timings = out.resolve("door/timings.jsonl");
        Files.writeString(timings, "\uFEFF" + Files.readString(timings).replace("\n", "\r\n") + "{\"camera\": \"do");
        try (StoredRun run = new StoredRun(out)) {
            assertThat(run.overview("door", "", 4).detail().timings())
                    .map(Timings::frame)
                    .containsExactly(0L, 1L, 2L, 3L, 4L);
        }
    }

    @Test
    void theChartsHaveRejectedFramesTooAndAnotherRunInTheFoldersPlaceIsNotRead() throws IOException {
        try (FileOutput files = open()) {
            for (int number = 0; number < 4; number++) {
                files.accept(
                        number % 2 == 0
                                ? frame(number, true)
                                : Results.of("door", "run", number, number, false, null, null));
            }
        }
        try (StoredRun run = new StoredRun(out)) {
            assertThat(run.overview("door", "", 1).detail().timings())
                    .map(Timings::frame)
                    .containsExactly(0L, 1L, 2L, 3L);
            Files.move(out.resolve("door"), out.resolve("moved"));
            try (FileOutput files = open()) {
                files.accept(Results.of("door", "other", 0, 9, false, null, Results.png(64, 48, 1)));
            }
            assertThat(out.resolve("door/masks/000000.png")).exists();
            assertThat(run.at("door", 0).orElseThrow()).matches(one -> one.mask() == null && one.timings() == null);
            assertThat(run.overview("door", "", 0).detail().timings()).isEmpty();
        }
    }

    @Test
    void aFolderWithNoResultsIsRefused() {
        assertThatThrownBy(() -> new StoredRun(out)).hasMessageContaining("has no timings.jsonl");
    }
}
