package dev.saccade.engine;

import static dev.saccade.engine.Plaza.DISTANT;
import static dev.saccade.engine.Plaza.found;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.codec.GreyJpeg;
import dev.saccade.engine.internal.codec.OutputEncoder;
import dev.saccade.engine.internal.detail.DetailFormat;
import dev.saccade.engine.internal.image.GreyImage;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Budget;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Probes finer than the working size, and the masks that are drawn from them. */
class DetailTest {
    private static final Budget AUTO = Budget.parse("auto");

    /** The time within which docs/concepts.md says that a recording's whole view has been seen in detail. */
    private static final int EXPLORING_FRAMES = 30;

    private static final Box NEAR = new Box(200, 300, 220, 330);

    private Plaza.Blurred network;
    private Segmenter segmenter;
    private CameraState camera = new CameraState("plaza");

    @BeforeEach
    void start() {
        start(Plaza.describe(), Settings.DEFAULT);
    }

    private void start(ModelInfo.Builder model, Settings settings) {
        close();
        network = new Plaza.Blurred(model);
        segmenter = new Segmenter(
                network,
                settings,
                new InferenceThreads(new ManualExecutor(), 1),
                true,
                new PriceController(),
                network.clock::get,
                warning -> {});
        segmenter.timeNetwork();
        network.requests.clear();
    }

    @AfterEach
    void close() {
        if (segmenter != null) {
            segmenter.close();
        }
    }

    private Segmentation show(byte[] bgr, Budget budget) {
        return segmenter.segment(camera, Plaza.SIZE, bgr, budget);
    }

    private Segmentation hold(byte[] bgr, int frames) {
        return Stream.generate(() -> show(bgr, AUTO))
                .limit(frames)
                .reduce((first, second) -> second)
                .orElseThrow();
    }

    private long fineRequests() {
        return network.requests.stream()
                .filter(request -> request.frame().size().equals(Plaza.SIZE))
                .count();
    }

    private static Box walker(int frame) {
        return new Box(600 + 2 * frame, 400, 16, 44);
    }

    @Test
    void aSmallObjectThatNeverMovesIsFoundAndThenCostsNothing() {
        byte[] still = Plaza.with(DISTANT, NEAR);
        Segmentation explored = hold(still, EXPLORING_FRAMES);
        assertThat(found(explored, DISTANT)).isGreaterThan(0.7);
        assertThat(found(explored, NEAR)).isGreaterThan(0.98);
        assertThat(segmenter.trace().orElseThrow().fineProbes()).isEmpty();

        network.requests.clear();
        assertThat(found(hold(still, 70), DISTANT)).isGreaterThan(0.7);
        assertThat(fineRequests()).isZero();
    }

    @Test
    void withoutDetailItIsMissedAndTheMasksAreThoseOfAModelThatHasNone() {
        start(Plaza.describe().detail(1), Settings.DEFAULT);
        Segmentation plain = hold(Plaza.with(DISTANT, NEAR), 5);
        assertThat(found(plain, DISTANT)).isZero();

        start(Plaza.describe(), Settings.DEFAULT.withDetail(false));
        camera = new CameraState("plaza");
        assertThat(hold(Plaza.with(DISTANT, NEAR), 5).labels()).isEqualTo(plain.labels());
        assertThat(fineRequests()).isZero();
    }

    @Test
    void aCamerasOwnChoiceBeatsTheSettingsFromOneFrameToTheNext() {
        start(Plaza.describe(), Settings.DEFAULT.withDetail(false));
        byte[] png = new OutputEncoder().toPng(new GreyImage(Plaza.SIZE, green(Plaza.with(DISTANT))), Plaza.SIZE);
        camera.setDetail(true);
        assertThat(found(segmenter.segment(camera, png, new Budget.Full()), DISTANT))
                .isGreaterThan(0.7);
        int withDetail = camera.toBytes().length;

        camera.setDetail(false);
        assertThat(found(segmenter.segment(camera, png, AUTO), DISTANT)).isZero();
        assertThat(camera.toBytes().length).isLessThan(withDetail);
    }

    private static byte[] green(byte[] bgr) {
        byte[] grey = new byte[bgr.length / 3];
        IntStream.range(0, grey.length).forEach(at -> grey[at] = bgr[3 * at + 1]);
        return grey;
    }

    @Test
    void everyKindOfFrameGivesItsOwnPixels() {
        byte[] bgr = Plaza.with(DISTANT);
        byte[] jpeg = new GreyJpeg().encode(new GreyImage(Plaza.SIZE, green(bgr)));
        ScalableImage scalable = new ScalableImage() {
            @Override
            public Size size() {
                return Plaza.SIZE;
            }

            @Override
            public void scaleTo(Size size, byte[] into) {
                try (WorkingFrame frame = new WorkingFrame()) {
                    frame.load(Plaza.SIZE, bgr, source -> size);
                    frame.copyTo(into);
                }
            }
        };
        Budget full = new Budget.Full();
        assertThat(List.of(
                        show(bgr, full),
                        segmenter.segment(new CameraState("jpeg"), jpeg, full),
                        segmenter.segment(new CameraState("scalable"), scalable, full, OptionalLong.empty())))
                .allSatisfy(result -> assertThat(found(result, DISTANT)).isGreaterThan(0.7));
    }

    @Test
    void aSmallNewcomerIsFoundFollowedAndLeavesNoTrace() {
        hold(Plaza.with(NEAR), EXPLORING_FRAMES + 30);
        double[] seen = IntStream.range(0, 50)
                .mapToDouble(frame -> found(show(Plaza.with(NEAR, walker(frame)), AUTO), walker(frame)))
                .toArray();
        assertThat(Arrays.stream(seen, 5, 50).filter(part -> part > 0.5).count())
                .isGreaterThanOrEqualTo(40);

        assertThat(found(hold(Plaza.with(NEAR), 15), new Box(560, 360, 220, 130)))
                .isZero();
    }

    @Test
    void aSmallFaintThingThatIsPutDownOrTakenAwayBetweenTwoFramesIsNoticed() {
        // The network's threshold lies between the two.
        byte[] without = Plaza.with(NEAR);
        byte[] with = without.clone();
        Box around = DISTANT.grow(60, Plaza.SIZE);
        Plaza.paint(without, around, 120);
        Plaza.paint(with, around, 120);
        Plaza.paint(with, DISTANT, 165);

        hold(without, EXPLORING_FRAMES + 70);
        assertThat(found(hold(with, 2 * Belief.MAX_AGE), DISTANT)).isGreaterThan(0.6);
        assertThat(found(hold(without, 2 * Belief.MAX_AGE), around)).isZero();
    }

    @Test
    void outlinesFollowTheCamerasOwnPixels() {
        BiPredicate<Integer, Integer> inDisc = (x, y) -> Math.hypot(x - 640, y - 360) < 201;
        byte[] bgr = Plaza.with(inDisc, new Box(430, 150, 420, 420));
        ToLongFunction<Segmentation> wrongPixels = result -> IntStream.range(0, Plaza.SIZE.area())
                .filter(at -> (result.labels()[at] == 1) != inDisc.test(at % 1280, at / 1280))
                .count();
        double outline = 2 * Math.PI * 201;

        // A fine cell is four pixels wide, so steps of whole cells would be wrong by one pixel on average.
        assertThat(wrongPixels.applyAsLong(show(bgr, new Budget.Full())) / outline)
                .isLessThan(0.15);
    }

    @Test
    void aRestoredCameraGivesTheSameMasksOnAnotherSegmenter() {
        Segmenter first = segmenter;
        segmenter = null;
        start();
        CameraState restored = new CameraState("plaza");
        try (first) {
            for (int frame = 0; frame < 45; frame++) {
                byte[] bgr = Plaza.with(
                        DISTANT, walker(Math.min(frame, 35)), new Box(100 + 5 * Math.min(frame, 35), 300, 150, 300));
                // Another camera in between must leave nothing in the workspaces.
                segmenter.segment(new CameraState("other"), Plaza.SIZE, Plaza.with(NEAR), Budget.parse("10%"));
                restored = CameraState.fromBytes(restored.toBytes());
                assertThat(Arrays.mismatch(
                                segmenter
                                        .segment(restored, Plaza.SIZE, bgr, AUTO)
                                        .labels(),
                                first.segment(camera, Plaza.SIZE, bgr, AUTO).labels()))
                        .as("frame %d", frame)
                        .isEqualTo(-1);
            }
        }
        assertThat(restored.toBytes()).isEqualTo(camera.toBytes());
    }

    @Test
    void soDoesOneWhoseCameraPansAndComesToRest() {
        // At this working size a frame affords the windows that let a view settle.
        start(Plaza.describe().workingPixels(400 * 225), Settings.DEFAULT);
        byte[] scene = Plaza.with(DISTANT, NEAR);
        CameraState restored = new CameraState("plaza");
        for (int frame = 0; frame < 75; frame++) {
            int panned = 3 * 6 * Math.max(0, Math.min(5, frame - 55));
            byte[] bgr = Arrays.copyOfRange(scene, panned, panned + scene.length);
            restored = CameraState.fromBytes(restored.toBytes());
            assertThat(segmenter.segment(restored, Plaza.SIZE, bgr, AUTO).observed())
                    .as("frame %d", frame)
                    .isEqualTo(show(bgr, AUTO).observed());
        }
        assertThat(restored.toBytes()).isEqualTo(camera.toBytes());
    }

    @Test
    void unrelatedFramesGetNoFineProbesUnlessTheBudgetIsFull() {
        start(Plaza.describe(), Settings.DEFAULT.withReuse(false));
        hold(Plaza.with(DISTANT), 3);
        assertThat(fineRequests()).isZero();
        assertThat(found(show(Plaza.with(DISTANT), new Budget.Full()), DISTANT)).isGreaterThan(0.7);
    }

    @Test
    void windowsThatMisnameTheGroundDoNotRenameIt() {
        network.threshold = request -> request.frame().size().equals(Plaza.SIZE) ? 55 : 140;
        assertThat(found(show(Plaza.with(), new Budget.Full()), Box.of(Plaza.SIZE)))
                .isLessThan(0.01);
    }

    @Test
    void aDamagedStateIsRefusedOrStillRuns() {
        byte[] bgr = Plaza.with(DISTANT, NEAR);
        show(bgr, new Budget.Full());
        byte[] stored = camera.toBytes();
        assertThatThrownBy(() -> CameraState.fromBytes(Arrays.copyOf(stored, stored.length - 1)))
                .hasMessageContaining("cut short");
        int detailBytes = DetailFormat.length(
                camera.history().temporalState().orElseThrow().detail().orElseThrow());

        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (int trial = 0; trial < 40; trial++) {
            byte[] damaged = stored.clone();
            damaged[stored.length - detailBytes + (trial < 10 ? trial : random.nextInt(detailBytes))] ^=
                    (byte) (1 + random.nextInt(255));
            try {
                camera = CameraState.fromBytes(damaged);
            } catch (IllegalArgumentException e) {
                refused++;
                continue;
            }
            assertThat(Arrays.stream(
                                    show(Plaza.with(DISTANT, NEAR, walker(0)), AUTO)
                                            .countPixels(),
                                    0,
                                    2)
                            .sum())
                    .isEqualTo(Plaza.SIZE.area());
        }
        assertThat(refused).isBetween(1, 39);
    }

    @Test
    void aStateThatWasStoredAtAnotherDetailIsExploredAnew() {
        start(Plaza.describe().detail(1.5f), Settings.DEFAULT);
        assertThat(found(hold(Plaza.with(DISTANT), 10), DISTANT)).isZero();
        camera = CameraState.fromBytes(camera.toBytes());
        start();
        assertThat(found(hold(Plaza.with(DISTANT), EXPLORING_FRAMES), DISTANT)).isGreaterThan(0.7);
    }

    @Test
    void theStoredDetailGrowsWithTheSceneAndNotWithTheFrame() {
        ToIntFunction<byte[]> detailBytes = bgr -> {
            camera = new CameraState("plaza");
            show(bgr, new Budget.Full());
            return DetailFormat.length(
                    camera.history().temporalState().orElseThrow().detail().orElseThrow());
        };
        int empty = detailBytes.applyAsInt(Plaza.with());
        assertThat(empty).isLessThan(Plaza.SIZE.area() / 80);
        assertThat(detailBytes.applyAsInt(Plaza.with(DISTANT))).isBetween(empty + 1, 2 * empty);
    }

    @Test
    void aZoneIsExploredSooner() {
        Box thing = new Box(630, 340, 14, 40);
        byte[] still = Plaza.with(thing);
        ToLongFunction<List<Zone>> framesToFind = zones -> {
            camera = new CameraState("plaza");
            camera.setZones(zones);
            return Stream.generate(() -> found(show(still, AUTO), thing))
                    .limit(EXPLORING_FRAMES)
                    .takeWhile(part -> part < 0.7)
                    .count();
        };
        long inZone = framesToFind.applyAsLong(List.of(Plaza.zoneOf(new Box(520, 260, 240, 200))));
        assertThat(inZone).isLessThan(framesToFind.applyAsLong(List.of()));
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 900})
    void ofTwoLikeObjectsTheOneInAZoneIsProbedMoreOften(int zoneLeft) {
        camera.setZones(List.of(Plaza.zoneOf(new Box(zoneLeft, 300, 280, 240))));
        for (int frame = 0; frame < 90; frame++) {
            if (frame == EXPLORING_FRAMES) {
                network.requests.clear();
            }
            show(Plaza.with(new Box(130 + 2 * frame, 400, 30, 70), new Box(930 + 2 * frame, 400, 30, 70)), AUTO);
        }
        ToLongFunction<Integer> probesFrom = left -> network.requests.stream()
                .filter(request -> request.frame().size().equals(Plaza.SIZE)
                        && request.region().contains(left + 160, 430))
                .count();
        assertThat(probesFrom.applyAsLong(zoneLeft)).isGreaterThan(probesFrom.applyAsLong(1000 - zoneLeft));
    }

    @Test
    void aHintOverridesDetailUntilItIsUndone() {
        Box thing = new Box(880, 200, 20, 60);
        byte[] still = Plaza.with(thing);
        assertThat(found(hold(still, EXPLORING_FRAMES), thing)).isGreaterThan(0.7);
        camera.addHint(Hint.of("a", 0, 890f / 1280, 230f / 720), 0);
        assertThat(found(hold(still, 3), thing)).isLessThan(0.3);
        camera.undoHint("a");
        assertThat(found(show(still, AUTO), thing)).isGreaterThan(0.7);
    }

    @Test
    void confidenceIsThatOfTheLabelThatDetailGave() {
        start(Plaza.describe(), Settings.DEFAULT.withConfidence(true));
        byte[] confidence = show(Plaza.with(DISTANT), new Budget.Full()).confidence();
        // The coarse view is sure of the ground there, and the scales together are less sure of the object.
        assertThat(confidence[220 * 1280 + 907] & 255).isLessThan((confidence[500 * 1280 + 907] & 255) - 10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"8ms", "20ms", "50%", "100%"})
    void detailKeepsWithinTheBudget(String text) {
        Budget budget = Budget.parse(text);
        List<Segmentation> results = IntStream.range(0, 25)
                .mapToObj(frame -> show(Plaza.with(DISTANT, new Box(100 + 6 * frame, 300, 150, 300)), budget))
                .toList();
        assertThat(fineRequests()).isPositive();
        assertThat(results)
                .allSatisfy(result -> assertThat(
                                budget instanceof Budget.Share share
                                        ? 100 * result.observed() / share.percent()
                                        : result.totalMs() / budget.deadlineMs().orElseThrow())
                        .isLessThanOrEqualTo(1));
    }

    @Test
    void onABusyWorkerDetailGivesWayAndThenComesBack() {
        Budget live = new Budget.Auto(/* live= */ true);
        byte[] still = Plaza.with(DISTANT, NEAR);
        DoubleUnaryOperator foundAfterSeconds = seconds -> {
            for (int frame = 0; frame < 5 * seconds; frame++) {
                network.clock.addAndGet(200_000_000);
                assertThat(found(show(still, live), NEAR)).isGreaterThan(0.9);
            }
            return found(show(still, live), DISTANT);
        };
        assertThat(foundAfterSeconds.applyAsDouble(4)).isGreaterThan(0.7);

        segmenter.recordOverload();
        assertThat(foundAfterSeconds.applyAsDouble(0)).isGreaterThan(0.7);

        IntStream.range(0, 8).forEach(overload -> segmenter.recordOverload());
        network.requests.clear();
        assertThat(foundAfterSeconds.applyAsDouble(5)).isZero();
        assertThat(fineRequests()).isZero();
        // A recording's masks must not depend on the load.
        assertThat(found(segmenter.segment(new CameraState("file"), Plaza.SIZE, still, new Budget.Full()), DISTANT))
                .isGreaterThan(0.7);

        assertThat(foundAfterSeconds.applyAsDouble(25)).isGreaterThan(0.7);
    }

    @ParameterizedTest
    @CsvSource({
        "400, 230, 0",
        "701, 333, 0",
        "3001, 97, 0",
        "97, 3001, 0",
        "6000, 20, 0",
        "1280, 720, 129",
        "500, 300, 513"
    })
    void anyShapeOfFrameAndAFixedInputWork(int width, int height, int fixedSide) {
        start(
                fixedSide == 0 ? Plaza.describe() : Plaza.describe().fixedInput(new Size(fixedSide, fixedSide)),
                Settings.DEFAULT);
        Size size = new Size(width, height);
        for (int frame = 0; frame < 4; frame++) {
            byte[] bgr = new byte[3 * size.area()];
            int brightRows = height / 2 + frame;
            Arrays.fill(bgr, 3 * width * (height - brightRows), bgr.length, (byte) 250);
            int[] pixels = segmenter
                    .segment(camera, size, bgr, frame == 0 ? new Budget.Full() : AUTO)
                    .countPixels();
            assertThat((double) pixels[1] / size.area()).isBetween(0.4, 0.7);
            camera = CameraState.fromBytes(camera.toBytes());
        }
        byte[] still = new byte[3 * size.area()];
        segmenter.segment(camera, size, still, new Budget.Full());
        // One frame under full explores every tile, so the next has only its coarse probe.
        assertThat(segmenter.segment(camera, size, still, new Budget.Full()).observed())
                .isEqualTo(1);
        assertThat(network.requests)
                .allMatch(request -> fixedSide == 0 || request.inputSize().equals(new Size(fixedSide, fixedSide)));
    }
}
