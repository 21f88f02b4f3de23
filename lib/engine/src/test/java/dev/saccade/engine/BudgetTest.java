package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.internal.state.TemporalState;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Drives the budget logic with a clock that only the network moves. */
class BudgetTest {
    private final List<String> warnings = new ArrayList<>();
    private ManualExecutor background;
    private final CameraState camera = new CameraState("test");
    private FakeNetwork network;
    private Segmenter segmenter;
    private int frame;

    private void start(Size fixedInput) {
        network = new FakeNetwork(fixedInput, 2);
        start(Settings.DEFAULT, network.clock::get);
    }

    private void start(Settings settings, LongSupplier clock) {
        close();
        background = new ManualExecutor();
        segmenter = new Segmenter(
                network,
                settings,
                new InferenceThreads(background, 1),
                true,
                new PriceController(),
                clock,
                warnings::add);
        segmenter.timeNetwork();
        network.calls.clear();
    }

    private void finishBackgroundProbes() {
        while (!background.isIdle()) {
            background.runNext();
        }
    }

    private List<Segmentation> run(int frames, String budget) {
        return Stream.generate(() -> segmenter.segment(
                        camera,
                        Panorama.SIZE,
                        Panorama.at(frame),
                        Budget.parse(budget),
                        frame++ * Panorama.LONG_GAP_NANOS))
                .limit(frames)
                .toList();
    }

    @AfterEach
    void close() {
        if (segmenter != null) {
            segmenter.close();
        }
    }

    @Test
    void aTimeBudgetIsKeptAndMostlyUsed() {
        start(null);
        List<Segmentation> results = run(25, "33ms");
        assertThat(results).allMatch(result -> result.totalMs() <= 33);
        assertThat(results.subList(3, 25)).allMatch(result -> result.totalMs() > 0.8 * 33 && result.samples() > 0);
        assertThat(Panorama.overlap(results.get(24), 24)).isGreaterThan(0.93);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aBusyMachineAbortsTheCallAndShrinksThePlan() {
        start(null);
        double before = run(10, "33ms").get(9).observed();
        network.wholeFrameMs = 170;
        List<Segmentation> busy = run(12, "33ms");
        assertThat(network.aborted).isPositive();
        assertThat(busy.stream().filter(result -> result.totalMs() > 33)).hasSizeLessThan(2);
        assertThat(busy.get(11).observed()).isBetween(0.4 * before, 0.65 * before);

        network.wholeFrameMs = 100;
        assertThat(run(35, "33ms").get(34).observed()).isGreaterThan(0.85 * before);
    }

    @Test
    void aBudgetThatCannotBeKeptGivesRealMasksAndOneWarning() {
        network = new FakeNetwork(null, 2);
        start(Settings.DEFAULT, () -> network.clock.addAndGet(300_000));
        for (int i = 0; i < 29; i++) {
            run(1, "1ms");
            finishBackgroundProbes();
        }
        assertThat(Panorama.overlap(run(1, "1ms").get(0), 29)).isGreaterThan(0.9);
        assertThat(warnings).singleElement().asString().matches("a budget of 1ms cannot be kept.* about \\d+ms");
    }

    @Test
    void aModelSlowerThanTheBudgetAnswersLateAndIsCarriedForward() {
        start(Panorama.SIZE);
        run(1, "5ms");
        for (int round = 0; round < 4; round++) {
            List<Segmentation> results = run(6, "5ms");
            assertThat(results).allMatch(result -> result.totalMs() <= 5);
            assertThat(results.get(0).observed()).isEqualTo(round == 0 ? 0 : 1);
            // Fused where it was seen, an answer 18 pixels old would spoil a third of the overlap.
            assertThat(Panorama.overlap(results.get(0), frame - 6)).isGreaterThan(0.93);
            assertThat(background.isIdle()).isFalse();
            background.runNext();
        }
    }

    @Test
    void aBackgroundAnswerThatIsDueIsWaitedForAndTheNextProbeLeavesInTheSameFrame() {

        network = new FakeNetwork(Panorama.SIZE, 2);
        network.wholeFrameMs = 40_000;
        start(Settings.DEFAULT, network.clock::get);
        run(2, "10s");
        // Three frames pass, and the answer falls due two seconds into the fourth.
        for (int waiting = 0; waiting < 3; waiting++) {
            network.clock.addAndGet(9_500_000_000L);
            assertThat(run(1, "10s").get(0).observed()).isZero();
        }
        network.clock.addAndGet(9_500_000_000L);

        CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(background::runNext);
        assertThat(run(1, "10s").get(0).observed()).isOne();
        assertThat(background.isIdle()).isFalse();
    }

    @Test
    void aFrameThatIsSlowToDecodeGetsGoodProbesInTheBackground() {
        network = new FakeNetwork(null, 2);
        // The clock's second reading in a frame ends its decoding.
        AtomicInteger readings = new AtomicInteger(2);
        start(Settings.DEFAULT, () -> network.clock.addAndGet(readings.incrementAndGet() == 2 ? 22_000_000 : 0));
        for (int i = 0; i < 12; i++) {
            readings.set(0);
            Segmentation result = run(1, "33ms").get(0);
            if (i > 1) {
                assertThat(result.totalMs()).isLessThanOrEqualTo(33);
                assertThat(result.observed()).isGreaterThan(0.17);
                assertThat(Panorama.overlap(result, i)).isGreaterThan(0.9);
            }
            finishBackgroundProbes();
        }
    }

    @Test
    void aCameraGoesOnWhenTheSegmenterThatHoldsItsProbeIsClosed() {
        start(Panorama.SIZE);
        run(2, "5ms");
        assertThat(background.isIdle()).isFalse();

        start(Panorama.SIZE);
        run(1, "5ms");
        background.runNext();
        assertThat(run(1, "5ms").get(0).observed()).isOne();
    }

    @Test
    void aCancelledProbeLeavesNothingThatAStoredStateWouldLack() {
        start(Panorama.SIZE);
        run(2, "5ms");
        start(Panorama.SIZE);
        run(1, "auto");
        CameraState restored = CameraState.fromBytes(camera.toBytes());
        for (int i = 3; i < 6; i++) {
            segmenter.segment(camera, Panorama.SIZE, Panorama.at(i), Budget.parse("auto"));
            segmenter.segment(restored, Panorama.SIZE, Panorama.at(i), Budget.parse("auto"));
        }
        assertThat(camera.history().temporalState().orElseThrow().flowSinceProbe())
                .isEmpty();
        assertThat(Arrays.equals(restored.toBytes(), camera.toBytes())).isTrue();
    }

    @Test
    void aShareIsNeverOverspentAndAFixedModelSavesUpForItsCalls() {
        start(null);
        assertThat(run(8, "20%")).allMatch(result -> result.observed() > 0.16 && result.observed() <= 0.2);

        start(Panorama.SIZE);
        run(20, "20%");
        assertThat(network.calls).hasSize(4).containsOnly(Panorama.SIZE);
    }

    /** The view never changes, so nothing but age can draw the network back to it. */
    @ParameterizedTest
    @CsvSource({"0.01%, 12, 30", "1%, 12, 30", "6%, 12, 30", "0.01%, 1.8, 50"})
    void aCertainButWrongLabelIsOverturnedWithinTheStatedAge(String budget, float logitGap, int byFrame) {
        start(null);
        byte[] still = Panorama.at(0);
        network.wrong = true;
        assertThat(Panorama.overlap(segmenter.segment(camera, Panorama.SIZE, still, new Budget.Full()), 0))
                .isLessThan(0.01);

        network.wrong = false;
        network.logitGap = logitGap;
        for (int i = 1; i <= 2 * Belief.MAX_AGE + 5; i++) {
            Segmentation result = segmenter.segment(camera, Panorama.SIZE, still, Budget.parse(budget));
            assertThat(camera.history().temporalState().orElseThrow().belief().maxAge())
                    .isLessThan(Belief.MAX_AGE);
            if (i >= byFrame) {
                assertThat(Panorama.overlap(result, 0)).isGreaterThan(0.8);
            }
        }
    }

    @Test
    void aBackgroundRefreshOverturnsACertainButWrongLabelToo() {
        // Its observations are so coarse that their Kalman gain alone would be about a tenth.
        start(new Size(96, 72));
        network.wholeFrameMs = 1e4;
        start(Settings.DEFAULT, network.clock::get);
        byte[] still = Panorama.at(0);
        try (Segmenter sharp = new Segmenter(wrongAtFullResolution(), Settings.DEFAULT)) {
            sharp.segment(camera, Panorama.SIZE, still, new Budget.Full());
        }
        Segmentation result = null;
        for (int i = 1; i <= Belief.MAX_AGE + 10; i++) {
            result = segmenter.segment(camera, Panorama.SIZE, still, Budget.parse("5ms"));
            if (i % 5 == 0) {
                finishBackgroundProbes();
            }
        }
        assertThat(Panorama.overlap(result, 0)).isGreaterThan(0.8);
    }

    @Test
    void aFixedCameraThatWasFirstSeenCoarselyIsSeenWholeInTheBackground() {
        start(null);
        byte[] still = Panorama.at(0);
        network.wrong = true;
        segmenter.segment(camera, Panorama.SIZE, still, new Budget.Auto(true));
        network.wrong = false;
        assertThat(segmenter
                        .segment(camera, Panorama.SIZE, still, new Budget.Auto(true))
                        .totalMs())
                .isZero();
        finishBackgroundProbes();
        Segmentation result = segmenter.segment(camera, Panorama.SIZE, still, new Budget.Auto(true));
        assertThat(result.observed()).isOne();
        assertThat(Panorama.overlap(result, 0)).isGreaterThan(0.95);
    }

    @Test
    void aStillViewStopsCallingAModelWhoseAnswersComeThirtyFramesLate() {
        start(Panorama.SIZE);
        byte[] still = Panorama.at(0);
        for (int i = 0; i < 150; i++) {
            segmenter.segment(camera, Panorama.SIZE, still, Budget.parse("5ms"));
            if (i % 30 == 29) {
                finishBackgroundProbes();
            }
        }
        assertThat(network.calls).hasSize(2);
    }

    @Test
    void labelsDoNotGoStaleWhenEveryBackgroundProbeCoversTheWholeFrame() {
        // Its windows would be far narrower than this frame, so the whole frame is always the better probe.
        network = new FakeNetwork(new Size(128, 128), 2);
        network.wholeFrameMs = 1e4;
        start(Settings.DEFAULT, network.clock::get);
        Size strip = new Size(640, 120);
        byte[][] views = {new byte[3 * strip.area()], new byte[3 * strip.area()]};
        Arrays.fill(views[1], (byte) 30);
        segmenter.segment(camera, strip, views[0], Budget.parse("5ms"), 0);
        for (int i = 1; i <= 80; i++) {
            segmenter.segment(camera, strip, views[i % 2], Budget.parse("5ms"), i * Panorama.LONG_GAP_NANOS);
            TemporalState state = camera.history().temporalState().orElseThrow();
            assertThat(state.probes().pending()).isPresent();
            // A label is as old as the last answer was late, plus the wait for the next.
            assertThat(state.belief().maxAge()).isLessThanOrEqualTo(25 + 25);
            if (i % 25 == 0) {
                finishBackgroundProbes();
            }
        }
        assertThat(network.calls).hasSize(4);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void whenTheBackgroundQueueIsFullACameraGoesWithoutItsProbeAndDoesNotWait() {
        Size size = new Size(1920, 1080);
        network = new FakeNetwork(FakeNetwork.describe(2)
                .fixedInput(new Size(96, 72))
                .workingPixels(size.area())
                .build());
        network.wholeFrameMs = 1e4;
        start(Settings.DEFAULT, network.clock::get);
        byte[] still = new byte[3 * size.area()];
        List<CameraState> cameras =
                Stream.generate(() -> new CameraState("one of many")).limit(6).toList();
        for (CameraState each : cameras) {
            segmenter.segment(each, size, still, Budget.parse("5ms"));
            segmenter.segment(each, size, still, Budget.parse("5ms"));
        }
        TemporalState last = cameras.get(5).history().temporalState().orElseThrow();
        assertThat(last.probes().pending()).isEmpty();
        background.runNext();
        segmenter.segment(cameras.get(5), size, still, Budget.parse("5ms"));
        assertThat(last.probes().pending()).isPresent();
    }

    @Test
    void aLateCameraIsReportedEvenWhenItIsRestoredForEveryFrame() {
        network = new FakeNetwork(null, 2);
        start(Settings.DEFAULT, () -> network.clock.addAndGet(300_000));
        CameraState restored = camera;
        for (int i = 0; i < 12; i++) {
            segmenter.segment(restored, Panorama.SIZE, Panorama.at(0), Budget.parse("1ms"));
            restored = CameraState.fromBytes(restored.toBytes());
        }
        assertThat(warnings).hasSize(1);
    }

    @Test
    void aClosedSegmenterSaysSo() {
        start(null);
        segmenter.close();
        assertThatThrownBy(() -> run(1, "20%")).hasMessage("the segmenter is closed");
        segmenter = null;
    }

    private static Network wrongAtFullResolution() {
        FakeNetwork wrong = new FakeNetwork(null, 2);
        wrong.wrong = true;
        return wrong;
    }

    @Test
    void budgetsReadBackAsTheyAreWritten() {
        assertThat(Stream.of(" Auto", "33ms", " 20 % ", "FULL", "0.5s", "100ms")
                        .map(text -> Budget.parse(text).toString()))
                .containsExactly("auto", "33ms", "20%", "full", "500ms", "100ms");
        for (String bad : List.of("33", "-1ms", "0ms", "101%", "NaNms", "")) {
            assertThatThrownBy(() -> Budget.parse(bad))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("budget");
        }
    }

    @Test
    void aLateCameraIsReportedEvenWhenItAlternatesWithAPunctualOne() {
        network = new FakeNetwork(null, 2);
        start(Settings.DEFAULT, () -> network.clock.addAndGet(300_000));
        CameraState punctual = new CameraState("punctual");
        byte[] still = Panorama.at(0);
        for (int i = 0; i < 15; i++) {
            assertThat(segmenter
                            .segment(camera, Panorama.SIZE, Panorama.at(i), Budget.parse("1ms"))
                            .totalMs())
                    .isGreaterThan(1);
            assertThat(segmenter
                            .segment(punctual, Panorama.SIZE, still, Budget.parse("1s"))
                            .totalMs())
                    .isLessThan(1000);
            finishBackgroundProbes();
        }
        assertThat(warnings).singleElement().asString().contains("a budget of 1ms cannot be kept");
    }

    @Test
    void aModelIsTimedAtItsOwnWorkingSize() {
        Size size = new Size(1440, 1080);
        FakeNetwork linear = new FakeNetwork(
                FakeNetwork.describe(2).workingPixels(size.area()).build());
        // Inputs that are larger than the processor's caches take longer for each pixel.
        Network slowWhenLarge = new Network() {
            @Override
            public ModelInfo info() {
                return linear.info();
            }

            @Override
            public Runner runner() {
                return request -> {
                    linear.wholeFrameMs = request.inputSize().area() > 100_000 ? 100 : 60;
                    return linear.runner().run(request);
                };
            }
        };
        segmenter = new Segmenter(
                slowWhenLarge,
                Settings.DEFAULT,
                new InferenceThreads(1),
                true,
                new PriceController(),
                linear.clock::get,
                warnings::add);
        segmenter.timeNetwork();
        assertThat(segmenter
                        .segment(camera, size, new byte[3 * size.area()], Budget.parse("300ms"))
                        .totalMs())
                .isBetween(200.0, 300.0);
    }
}
