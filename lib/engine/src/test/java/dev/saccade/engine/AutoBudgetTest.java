package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.codec.OutputEncoder;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelException;
import dev.saccade.engine.probe.Budget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A budget is a ceiling: the network runs only where that pays. The clock is one that only the network moves. */
class AutoBudgetTest {
    private static final Budget AUTO = Budget.parse("auto");
    private static final Budget LIVE = new Budget.Auto(true);
    private static final byte[] STILL = Panorama.at(0);
    private static final int WHOLE_FRAME = Panorama.SIZE.area();

    private final FakeNetwork network = new FakeNetwork(null, 2);
    private final Segmenter segmenter = segmenterOn(network);
    private CameraState camera = new CameraState("test");

    private static Segmenter segmenterOn(FakeNetwork network) {
        Segmenter segmenter = new Segmenter(
                network,
                Settings.DEFAULT,
                new InferenceThreads(1),
                true,
                new PriceController(),
                network.clock::get,
                text -> {});
        segmenter.timeNetwork();
        network.calls.clear();
        return segmenter;
    }

    @AfterEach
    void close() {
        segmenter.close();
    }

    private Segmentation segment(byte[] bgr, Budget budget) {
        return segmenter.segment(camera, Panorama.SIZE, bgr, budget);
    }

    /** The still view with boxes of one brightness on it. The network calls those above 150 objects. */
    private static byte[] with(int brightness, Box... boxes) {
        return paint(STILL.clone(), brightness, boxes);
    }

    private static byte[] paint(byte[] bgr, int brightness, Box... boxes) {
        for (Box box : boxes) {
            for (int y = box.top(); y < box.bottom(); y++) {
                Arrays.fill(bgr, 3 * (y * 480 + box.left()), 3 * (y * 480 + box.right()), (byte) brightness);
            }
        }
        return bgr;
    }

    private static byte[] png(byte[] bgr) {
        byte[] grey = new byte[WHOLE_FRAME];
        for (int at = 0; at < grey.length; at++) {
            grey[at] = bgr[3 * at];
        }
        try (OutputEncoder encoder = new OutputEncoder()) {
            return encoder.toPng(new GreyImage(Panorama.SIZE, grey), Panorama.SIZE);
        }
    }

    private static double labelled(Segmentation result, Box box) {
        return IntStream.range(0, box.size().area())
                .map(at -> result.labels()[(box.top() + at / box.width()) * 480 + box.left() + at % box.width()])
                .average()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "100%", "1s"})
    void aStillViewWithSensorNoiseIsRefreshedOnceAndThenCostsNoNetwork(String budget) {
        Random random = new Random(1);
        byte[] first = segment(STILL, Budget.parse(budget)).labels();
        for (int frame = 1; frame < TemporalState.MAX_STILL_FRAMES + 2 * Belief.MAX_AGE; frame++) {
            byte[] noisy = STILL.clone();
            for (int at = random.nextInt(7); at < noisy.length; at += 7) {
                noisy[at] += (byte) (random.nextInt(9) - 4);
            }
            Segmentation result = segment(noisy, Budget.parse(budget));
            assertThat(result.samples()).isZero();
            assertThat(Arrays.equals(result.labels(), first)).isTrue();
        }
        assertThat(network.calls).containsExactly(Panorama.SIZE, Panorama.SIZE);
    }

    @Test
    void aReusedFileBelongsToItsCaller() {
        byte[] file = png(STILL);
        byte[] expected = null;
        for (int frame = 0; frame < 4; frame++) {
            byte[] mask = segmenter.segment(camera, file, AUTO).maskPng();
            expected = frame == 0 ? mask.clone() : expected;
            assertThat(mask).isEqualTo(expected);
            Arrays.fill(mask, (byte) 0);
        }
    }

    @Test
    void aStillViewThatWasFirstSeenCoarselyIsImprovedAndThenLeftAlone() {
        List<Double> observed = IntStream.range(0, 25)
                .mapToObj(frame -> segment(STILL, Budget.parse("8%")).observed())
                .toList();
        assertThat(observed.subList(0, 3)).allMatch(share -> share > 0);
        assertThat(observed.subList(22, 25)).containsOnly(0.0);
    }

    @ParameterizedTest
    @CsvSource({"12, 220", "20, 170", "60, 160"})
    void aNewObjectIsLabelledAtOnceThroughASmallWindow(int side, int brightness) {
        IntStream.range(0, 5).forEach(frame -> segment(STILL, AUTO));
        Box object = new Box(100, 60, side, side);
        Segmentation result = segment(with(brightness, object), AUTO);
        assertThat(labelled(result, object)).isGreaterThan(0.7);
        assertThat(result.observed()).isBetween(0.01, 0.15);
    }

    @Test
    void aNewObjectIsLabelledAtOnceInAMovingViewOfWhichTheModelWasCertain() {
        IntStream.range(0, 5).forEach(frame -> segment(Panorama.at(frame), AUTO));
        Box object = new Box(100, 60, 30, 30);
        assertThat(labelled(segment(paint(Panorama.at(5), 220, object), AUTO), object))
                .isGreaterThan(0.7);
    }

    @Test
    void twoDistantChangesGetTwoSmallWindows() {
        segment(STILL, AUTO);
        network.calls.clear();
        Box one = new Box(20, 20, 30, 30);
        Box other = new Box(420, 300, 30, 30);
        Segmentation result = segment(with(220, one, other), AUTO);
        assertThat(network.calls).hasSize(2).allMatch(size -> size.area() < WHOLE_FRAME / 10);
        assertThat(List.of(labelled(result, one), labelled(result, other))).allMatch(share -> share > 0.9);
    }

    @Test
    void aChangeTooSlowToShowBetweenTwoFramesIsFoundOnceItAddsUp() {
        Box object = new Box(100, 60, 60, 60);
        for (int frame = 0; frame <= TemporalState.MAX_STILL_FRAMES; frame++) {
            segment(with(110, object), AUTO);
        }
        Segmentation result = null;
        for (int brightness = 111; brightness < 190; brightness++) {
            result = segment(with(brightness, object), AUTO);
        }
        assertThat(labelled(result, object)).isGreaterThan(0.9);
    }

    @Test
    void theTraceOfAStillFrameHasSuperpixelsButNoQuestionForASureModel() {
        IntStream.range(0, 3).forEach(frame -> segment(STILL, AUTO));
        FrameTrace trace = segmenter.trace().orElseThrow();
        assertThat(trace.probes()).isEmpty();
        assertThat(trace.regionsPng()).isPresent();
        assertThat(trace.mostInformativeCell()).isEmpty();
    }

    /** A flat wall, with boxes that are brighter by some levels. */
    private static byte[] wall(int brightness, int levels, Box... boxes) {
        byte[] bgr = new byte[3 * WHOLE_FRAME];
        Arrays.fill(bgr, (byte) brightness);
        return paint(bgr, brightness + levels, boxes);
    }

    @Test
    void aFaintObjectWakesADormantCamera() {
        IntStream.range(0, 70).forEach(frame -> segment(wall(147, 0), AUTO));
        Box object = new Box(100, 60, 80, 120);
        assertThat(labelled(segment(wall(147, 6, object), AUTO), object)).isGreaterThan(0.9);
        network.calls.clear();
        IntStream.range(0, 100).forEach(frame -> segment(wall(147, 6, object), AUTO));
        assertThat(network.calls).hasSize(1);
    }

    @Test
    void theVisiblePartOfAnObjectThatMostlyLooksLikeTheWallIsKept() {
        IntStream.range(0, 3).forEach(frame -> segment(wall(148, 0), AUTO));
        Box head = new Box(100, 60, 50, 40);
        byte[] frame = paint(wall(148, 4, new Box(100, 100, 50, 80)), 240, head);
        assertThat(labelled(segment(frame, AUTO), head)).isGreaterThan(0.8);
    }

    @Test
    void thinStillObjectsAreFoundAtASmallBudgetAndSurviveItsCoarseRefreshes() {
        Box[] poles = IntStream.range(0, 4)
                .mapToObj(i -> new Box(60 + 36 * i, 40, 4, 120))
                .toArray(Box[]::new);
        byte[] view = wall(80, 100, poles);
        for (int frame = 0; frame < 70; frame++) {
            Segmentation result = segment(view, Budget.parse("20%"));
            if (frame >= 25) {
                assertThat(Arrays.stream(poles)
                                .mapToDouble(pole -> labelled(result, pole))
                                .average()
                                .orElseThrow())
                        .as("frame " + frame)
                        .isGreaterThan(0.7);
            }
        }
    }

    @Test
    void aHintAndItsUndoShowOnAStillView() {
        byte[] file = png(STILL);
        IntStream.range(0, 3).forEach(frame -> segmenter.segment(camera, file, AUTO));
        Box spot = new Box(94, 70, 4, 4);
        camera.addHint(Hint.of("mine", 1, 0.2f, 0.2f), 0);
        assertThat(labelled(segmenter.segment(camera, file, AUTO), spot)).isOne();
        camera.undoHint("mine");
        assertThat(labelled(segmenter.segment(camera, file, AUTO), spot)).isZero();
    }

    @Test
    void aChangeOnWhichTheNetworkFailedIsProbedOnTheNextFrame() {
        segmenter.segment(camera, png(STILL), AUTO);
        segmenter.segment(camera, png(STILL), AUTO);
        Box object = new Box(100, 60, 40, 40);
        byte[] changed = png(with(220, object));
        network.failing = true;
        assertThatThrownBy(() -> segmenter.segment(camera, changed, AUTO)).isInstanceOf(ModelException.class);
        network.failing = false;
        assertThat(labelled(segmenter.segment(camera, changed, AUTO), object)).isGreaterThan(0.9);
    }

    /** The view moves, stands still, and gets a new object. */
    @Test
    void aRecordingsMasksDependOnNeitherTheMachineNorARestoreNorATrace() {
        IntFunction<byte[]> frames = frame -> png(
                frame < 12
                        ? Panorama.at(Math.max(0, 8 - frame))
                        : with(220, new Box(40 + 4 * Math.min(frame, 16), 60, 30, 30)));
        FakeNetwork slow = new FakeNetwork(null, 2);
        slow.wholeFrameMs = 5000;
        slow.logitGap = network.logitGap = 4;
        CameraState restored = new CameraState("test");
        try (Segmenter loaded = segmenterOn(slow)) {
            for (int frame = 0; frame < 20; frame++) {
                byte[] file = frames.apply(frame);
                loaded.trace();
                loaded.recordOverload();
                assertThat(loaded.segment(restored, file, AUTO).maskPng())
                        .isEqualTo(segmenter.segment(camera, file, AUTO).maskPng());
                restored = CameraState.fromBytes(restored.toBytes());
            }
        }
        assertThat(restored.toBytes()).isEqualTo(camera.toBytes());
        assertThat(slow.calls).isEqualTo(network.calls).hasSizeGreaterThan(3);
    }

    @Test
    void aLiveFrameKeepsItsDeadlineAndARecordingHasNone() {
        assertThat(segment(STILL, AUTO).totalMs()).isEqualTo(100);
        camera = new CameraState("live");
        network.logitGap = 2;
        assertThat(IntStream.range(0, 15).mapToObj(frame -> segment(Panorama.at(frame), LIVE)))
                .allMatch(result -> result.totalMs() <= Budget.Auto.LIVE_MS);
    }

    /** A network that is unsure everywhere makes every probe look worth its time. */
    @Test
    void aCameraThatUsesTheNetworkMuchMustShowMoreGain() {
        network.logitGap = 1;
        double mean = IntStream.range(0, 40)
                .mapToDouble(frame -> segment(Panorama.at(frame), AUTO).observed())
                .average()
                .orElseThrow();
        assertThat(mean).isBetween(0.1, 0.6);
    }

    @Test
    void underContentionTheCameraWithLessToGainGivesWayButIsStillRefreshed() {
        network.logitGap = 4;
        network.wholeFrameMs = 20;
        List<Double> alone = observedByTwoCameras(false);
        List<Double> contended = observedByTwoCameras(true);
        // Each total includes one refresh, which no price removes, so the runs given up are compared and not their
        // shares.
        assertThat(alone.get(0) - contended.get(0)).isGreaterThan(Math.max(0.5, 2 * (alone.get(1) - contended.get(1))));
        assertThat(contended.get(0)).isGreaterThanOrEqualTo(1);
    }

    /**
     * The whole-frame runs that two cameras make: one whose pan is easy to track, and one with a moving object, after
     * their first frames.
     */
    private List<Double> observedByTwoCameras(boolean skipping) {
        for (int i = 0; skipping && i < 21; i++) {
            segmenter.recordOverload();
            segment(STILL, LIVE);
        }
        CameraState panning = new CameraState("panning");
        CameraState fixed = new CameraState("fixed");
        List<Double> observed = new ArrayList<>(List.of(-1.0, -1.0));
        for (int frame = 0; frame <= Belief.MAX_AGE; frame++) {
            byte[] small = with(220, new Box(40 + 3 * frame, 60, 12, 12));
            observed.set(
                    0,
                    observed.get(0)
                            + segmenter
                                    .segment(panning, Panorama.SIZE, Panorama.at(2 * frame), LIVE)
                                    .observed());
            observed.set(
                    1,
                    observed.get(1)
                            + segmenter
                                    .segment(fixed, Panorama.SIZE, small, LIVE)
                                    .observed());
        }
        return observed;
    }

    @Test
    void aModelThatIsCheaperThanChoosingTakesTheWholeFrame() {
        FakeNetwork light = new FakeNetwork(null, 2);
        light.wholeFrameMs = 0.01;
        try (Segmenter timed = new Segmenter(
                light,
                Settings.DEFAULT,
                new InferenceThreads(1),
                true,
                new PriceController(),
                light.clock::get,
                text -> {})) {
            timed.timeNetwork();
            Segmentation result = null;
            for (int frame = 0; frame < 4; frame++) {
                result = timed.segment(camera, Panorama.SIZE, with(220, new Box(40 + 90 * frame, 60, 20, 20)), LIVE);
            }
            assertThat(result.observed()).isOne();
            assertThat(result.samples()).isZero();
        }
    }

    @Test
    void aFixedSizeModelIsNotRunOnAStillViewButIsOnANewObject() {
        FakeNetwork fixed = new FakeNetwork(new Size(256, 256), 2);
        try (Segmenter own = segmenterOn(fixed)) {
            IntStream.range(0, 20).forEach(frame -> own.segment(camera, Panorama.SIZE, STILL, AUTO));
            assertThat(fixed.calls).hasSizeLessThan(4);
            Box object = new Box(100, 60, 40, 40);
            assertThat(labelled(own.segment(camera, Panorama.SIZE, with(220, object), AUTO), object))
                    .isGreaterThan(0.8);
        }
    }

    @ParameterizedTest
    @CsvSource({"auto, false", "100%, true"})
    void underAutoASmallProbeIsChosenWithoutSamples(String budget, boolean sampled) {
        IntStream.range(0, 5).forEach(frame -> segment(STILL, Budget.parse(budget)));
        Segmentation result = segment(with(220, new Box(40, 40, 30, 30)), Budget.parse(budget));
        assertThat(result.observed()).isStrictlyBetween(0.0, 0.5);
        assertThat(result.samples() > 0).isEqualTo(sampled);
    }

    @Test
    void aMaskThatIsRedrawnInPartIsTheOneThatARestoredCameraDrawsWhole() {
        CameraState other = new CameraState("other");
        for (int frame = 0; frame < 40; frame++) {
            byte[] bgr = with(220, new Box(20 + 3 * frame, 30 + frame, 31, 45));
            byte[] whole = segmenter
                    .segment(CameraState.fromBytes(camera.toBytes()), Panorama.SIZE, bgr, AUTO)
                    .labels();
            segmenter.segment(other, Panorama.SIZE, Panorama.at(frame), AUTO);
            assertThat(Arrays.mismatch(segment(bgr, AUTO).labels(), whole)).isNegative();
        }
    }
}
