package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.OutputImage;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ProbeRunner;
import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.probe.Budget;
import dev.saccade.inference.active.Reward;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bundled model on generated streets, whose labels are exact. */
class StreetTest {
    private static final Size SIZE = new Size(480, 360);
    private static final Budget FIFTH = Budget.parse("20%");
    private static Network network;

    private final Segmenter segmenter = new Segmenter(network, Settings.DEFAULT.withConfidence(true));
    private final CameraState camera = new CameraState("test");

    @BeforeAll
    static void load() {
        network = OnnxNetwork.bundled(Compute.ONE_CORE);
    }

    @AfterAll
    static void unload() {
        network.close();
    }

    @AfterEach
    void close() {
        segmenter.close();
    }

    private Segmentation segment(Picture picture) {
        return segmenter.segment(camera, new Size(picture.width(), picture.height()), picture.bgr(), FIFTH);
    }

    private static double accuracy(Segmentation result, Picture picture, IntPredicate where) {
        byte[] labels = result.labels();
        return IntStream.range(0, labels.length)
                .filter(where)
                .mapToDouble(at -> labels[at] == picture.labels()[at] ? 1 : 0)
                .average()
                .orElseThrow();
    }

    @Test
    void aFifthOfTheModelLabelsTheBuiltInDrive() {
        Drive drive = new Drive(Drive.BUILT_IN_SEED, 480, 360);
        for (int frame = 0; frame < 20; frame++) {
            Picture picture = drive.at(frame / 30.0);
            Segmentation result = segment(picture);
            assertThat(accuracy(result, picture, at -> true)).isGreaterThan(frame < 10 ? 0.85 : 0.94);
            assertThat(result.polishSteps()).isPositive();
            assertThat(result.samples()).isEqualTo(frame == 0 ? 0 : Settings.DEFAULT.values());
        }
    }

    /** The wrong pixels in frames 5 to 19 of a fast drive. */
    private static long errors(Settings settings, List<Picture> pictures) {
        long errors = 0;
        CameraState state = new CameraState("test");
        try (Segmenter variant = new Segmenter(network, settings)) {
            for (int frame = 0; frame < pictures.size(); frame++) {
                Picture picture = pictures.get(frame);
                byte[] labels =
                        variant.segment(state, SIZE, picture.bgr(), FIFTH).labels();
                errors += frame < 5
                        ? 0
                        : IntStream.range(0, labels.length)
                                .filter(at -> labels[at] != picture.labels()[at])
                                .count();
            }
        }
        return errors;
    }

    @Test
    void activeMapAndPolishEachLowerTheError() {
        Drive drive = new Drive(2, 480, 360);
        List<Picture> pictures =
                IntStream.range(0, 20).mapToObj(frame -> drive.at(frame / 15.0)).toList();
        long withBoth = errors(Settings.DEFAULT, pictures);
        assertThat(withBoth).isLessThan(errors(Settings.DEFAULT.withSelection(Reward.RANDOM), pictures));
        assertThat(withBoth).isLessThan(errors(Settings.DEFAULT.withPolish(false), pictures));
    }

    /** Release 0.1.0 stored this state after five frames and a hint, and then gave this mask for the sixth. */
    @Test
    void aStateStoredByTheFirstReleaseContinues() throws IOException {
        CameraState restored = CameraState.fromBytes(resource("street-state-version-2.bin"));
        Picture sixth = new Drive(3, 160, 120).at(5 / 30.0);
        Segmentation result = segmenter.segment(restored, new Size(160, 120), sixth.bgr(), FIFTH);

        // This frame cannot afford a probe, but a state that was not recognised would have had to make one.
        assertThat(result.observed()).isZero();
        assertThat(restored.hints()).map(Hint::id).containsExactly("kept");
        byte[] expected = OutputImage.decode(resource("street-state-version-2-next-mask.png"));
        // That release polished each mask, and not each observation, so a few pixels differ. Its hint
        // covered a disc, where this one takes the whole object.
        byte marked = (byte) restored.hints().get(0).label();
        assertThat(result.hints()).singleElement().matches(status -> status.area() > 0);
        assertThat(IntStream.range(0, expected.length)
                        .filter(at -> expected[at] != result.labels()[at]
                                && expected[at] != marked
                                && result.labels()[at] != marked)
                        .count())
                .isLessThan(expected.length / 50);
    }

    /** The second release stored this state after five frames and a hint, and then gave this mask for the sixth. */
    @Test
    void aStateOfVersionFourContinuesWithTheSameMask() throws IOException {
        CameraState restored = CameraState.fromBytes(
                CameraState.fromBytes(resource("street-state-version-4.bin")).toBytes());
        byte[] sixth = new Drive(3, 160, 120).at(5 / 30.0).bgr();
        Segmentation result =
                segmenter.segment(restored, new Size(160, 120), sixth, Budget.parse("0.01%"), 5 * 33_333_333L);
        assertThat(restored.hints()).map(Hint::id).containsExactly("kept");
        assertThat(result.labels()).isEqualTo(OutputImage.decode(resource("street-state-version-4-next-mask.png")));
    }

    private static byte[] resource(String name) throws IOException {
        try (InputStream in = StreetTest.class.getResourceAsStream(name)) {
            return in.readAllBytes();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1.2, 7", "2, -0.2, 9", "3, 0.3, 12", "4, 2.5, 10"})
    void aCarThatAppearsIsLabelledWithinThreeFrames(long seed, float across, float ahead) {
        Drive drive = new Drive(seed, 480, 360);
        for (int frame = 0; frame < 12; frame++) {
            segment(drive.at(frame / 30.0));
        }
        segment(drive.withCar(12 / 30.0, across, ahead));
        segment(drive.withCar(13 / 30.0, across, ahead));
        Picture with = drive.withCar(14 / 30.0, across, ahead);
        Picture without = drive.at(14 / 30.0);
        assertThat(accuracy(segment(with), with, at -> with.labels()[at] != without.labels()[at]))
                .isGreaterThan(0.8);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aSceneCutRecoversInTwoFrames(long seed) {
        for (int frame = 0; frame < 6; frame++) {
            segment(new Drive(seed, 480, 360).at(frame / 30.0));
        }
        Drive other = new Drive(seed + 10, 480, 360);
        segment(other.at(5));
        Picture second = other.at(5 + 1 / 30.0);
        assertThat(accuracy(segment(second), second, at -> true)).isGreaterThan(0.88);
    }

    @Test
    void aStoredStateContinuesExactlyOnAWorkspaceThatOtherCamerasUse() {
        Drive drive = new Drive(5, 480, 360);
        byte[] stored = new CameraState("test").toBytes();
        try (Segmenter other = new Segmenter(network, Settings.DEFAULT)) {
            for (int frame = 0; frame < 8; frame++) {
                Picture picture = drive.at(frame / 15.0);
                other.segment(
                        new CameraState("noise"), SIZE, drive.at(9 + frame).bgr(), FIFTH);
                CameraState restored = CameraState.fromBytes(ByteBuffer.wrap(stored));
                assertThat(other.segment(restored, SIZE, picture.bgr(), FIFTH).maskPng())
                        .isEqualTo(segment(picture).maskPng());
                stored = restored.toBytes();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1920, 1080, 0.85", "161, 121, 0.6", "200, 900, 0.5"})
    void theMaskHasTheFramesOwnSize(int width, int height, double minAccuracy) {
        segment(new Drive(1, 480, 360).at(0));
        for (int frame = 0; frame < 3; frame++) {
            Picture picture = new Drive(1, width, height).at(frame / 30.0);
            Segmentation result = segment(picture);
            assertThat(result.labels()).hasSize(width * height).doesNotContain(255);
            assertThat(result.confidence()).hasSize(width * height);
            assertThat(accuracy(result, picture, at -> true)).isGreaterThanOrEqualTo(minAccuracy);
        }
    }

    @Test
    void confidenceFallsAsEvidenceAges() {
        Drive drive = new Drive(1, 480, 360);
        IntToDoubleFunction confidence = frame -> {
            Budget budget = Budget.parse(frame == 0 ? "full" : "0.01%");
            byte[] values = segmenter
                    .segment(camera, SIZE, drive.at(frame / 30.0).bgr(), budget)
                    .confidence();
            return IntStream.range(0, values.length)
                    .map(at -> values[at] & 255)
                    .average()
                    .orElseThrow();
        };
        double[] means = IntStream.range(0, 21).mapToDouble(confidence).toArray();
        assertThat(means[20]).isLessThan(means[10]);
        assertThat(means[10]).isLessThan(means[0]);
    }

    @Test
    void aCallPastItsDeadlineIsAborted() {
        Size size = new Size(1024, 1024);
        try (InferenceThreads threads = new InferenceThreads(1);
                WorkingFrame frame = new WorkingFrame()) {
            frame.load(size, new byte[3 * size.area()], same -> same);
            Probe probe = new Probe(Box.of(size), size);
            assertThat(new ProbeRunner(network, threads, System::nanoTime).runWithin(frame, Grid.of(frame), probe, 0))
                    .isEmpty();
        }
    }
}
