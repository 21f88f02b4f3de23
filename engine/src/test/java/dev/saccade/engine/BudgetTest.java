package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import dev.saccade.engine.probe.Gaze;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the budget logic with a clock that only the network moves. */
class BudgetTest {
    private final List<String> warnings = new ArrayList<>();
    private final Deque<Runnable> background = new ArrayDeque<>();
    private final CameraState camera = new CameraState("test");
    private FakeNetwork network;
    private Segmenter segmenter;
    private int frame;

    private void start(Size fixedInput, Executor executor, long nanosPerLook) {
        startWith(new FakeNetwork(fixedInput, 2), executor, nanosPerLook);
    }

    private void startWith(FakeNetwork fake, Executor executor, long nanosPerLook) {
        network = fake;
        segmenter = new Segmenter(
                network,
                Settings.DEFAULT,
                new Surroundings(() -> network.clock.addAndGet(nanosPerLook), warnings::add, executor, null));
        segmenter.timeNetwork();
        network.calls.clear();
    }

    private List<Segmentation> run(int frames, String budget) {
        return Stream.generate(
                        () -> segmenter.segment(camera, Panorama.SIZE, Panorama.at(frame++), Budget.parse(budget)))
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
        start(null, background::add, 0);
        List<Segmentation> results = run(25, "33ms");
        assertThat(results).allMatch(result -> result.totalMs() <= 33);
        assertThat(results.subList(3, 25)).allMatch(result -> result.totalMs() > 0.8 * 33 && result.samples() > 0);
        assertThat(Panorama.overlap(results.get(24), 24)).isGreaterThan(0.93);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aBusyMachineAbortsTheCallAndShrinksThePlan() {
        start(null, background::add, 0);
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
        start(null, Runnable::run, 100_000);
        List<Segmentation> results = run(30, "1ms");
        assertThat(Panorama.overlap(results.get(29), 29)).isGreaterThan(0.9);
        assertThat(warnings).singleElement().asString().matches("a budget of 1ms cannot be kept.* about \\d+ms");
    }

    @Test
    void aModelSlowerThanTheBudgetAnswersLateAndIsCarriedForward() {
        start(Panorama.SIZE, background::add, 0);
        run(1, "5ms");
        for (int round = 0; round < 4; round++) {
            List<Segmentation> results = run(6, "5ms");
            assertThat(results).allMatch(result -> result.totalMs() <= 5);
            assertThat(results.get(0).observed()).isEqualTo(round == 0 ? 0 : 1);
            // Fused where it was seen, an answer 18 pixels old would spoil a third of the overlap.
            assertThat(Panorama.overlap(results.get(0), frame - 6)).isGreaterThan(0.93);
            assertThat(background).hasSize(1);
            background.remove().run();
        }
    }

    @Test
    void aBackgroundAnswerThatIsDueIsWaitedForAndTheNextProbeLeavesInTheSameFrame() {

        network = new FakeNetwork(Panorama.SIZE, 2);
        network.wholeFrameMs = 40_000;
        startWith(network, background::add, 0);
        run(2, "10s");
        // Three frames pass, and the answer falls due two seconds into the fourth.
        for (int waiting = 0; waiting < 3; waiting++) {
            network.clock.addAndGet(9_500_000_000L);
            assertThat(run(1, "10s").get(0).observed()).isZero();
        }
        network.clock.addAndGet(9_500_000_000L);

        CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(background.remove());
        assertThat(run(1, "10s").get(0).observed()).isOne();
        assertThat(background).hasSize(1);
    }

    @Test
    void aFrameWhoseDecodingCrowdsTheNetworkOutGetsUsefulProbesInTheBackground() {
        network = new FakeNetwork(null, 2);
        // The clock's second reading in a frame ends its decoding.
        AtomicInteger readings = new AtomicInteger(2);
        segmenter = new Segmenter(
                network,
                Settings.DEFAULT,
                new Surroundings(
                        () -> network.clock.addAndGet(readings.incrementAndGet() == 2 ? 22_000_000 : 0),
                        warnings::add,
                        background::add,
                        null));
        segmenter.timeNetwork();
        for (int i = 0; i < 12; i++) {
            readings.set(0);
            Segmentation result = run(1, "33ms").get(0);
            if (i > 1) {
                assertThat(result.totalMs()).isLessThanOrEqualTo(33);
                assertThat(result.observed()).isGreaterThan(0.17);
                assertThat(Panorama.overlap(result, i)).isGreaterThan(0.9);
            }
            background.forEach(Runnable::run);
            background.clear();
        }
    }

    @Test
    void aCameraGoesOnWhenTheSegmenterThatHoldsItsProbeIsClosed() {
        FakeNetwork fixed = new FakeNetwork(Panorama.SIZE, 2);
        Budget budget = Budget.parse("5ms");
        Thread frames = Thread.currentThread();
        Network stuck = new Network() {
            @Override
            public ModelInfo info() {
                return fixed.info();
            }

            @Override
            public Runner runner() {
                return (bgr, size, limitNanos) -> {
                    while (!Thread.currentThread().equals(frames)
                            && !Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                    }
                    return fixed.runner().run(bgr, size, limitNanos);
                };
            }

            @Override
            public void close() {}
        };
        try (Segmenter first =
                new Segmenter(stuck, Settings.DEFAULT, new Surroundings(fixed.clock::get, warnings::add, null, null))) {
            for (CameraState each : List.of(new CameraState("ahead"), camera)) {
                first.segment(each, Panorama.SIZE, Panorama.at(0), budget);
                first.segment(each, Panorama.SIZE, Panorama.at(0), budget);
            }
        }
        startWith(fixed, background::add, 0);
        run(1, "5ms");
        assertThat(background).hasSize(1);
    }

    @Test
    void aShareIsNeverOverspentAndAFixedModelSavesUpForItsCalls() {
        start(null, background::add, 0);
        assertThat(run(8, "20%")).allMatch(result -> result.observed() > 0.16 && result.observed() <= 0.2);
        segmenter.close();

        start(Panorama.SIZE, background::add, 0);
        run(20, "20%");
        assertThat(network.calls).hasSize(4).containsOnly(Panorama.SIZE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.01%", "6%"})
    void everyCellIsSeenAgainWithinTheStatedAge(String budget) {
        start(null, background::add, 0);
        for (int i = 0; i < 2 * Gaze.REFRESH_AGE + 5; i++) {
            run(1, budget);
            assertThat(camera.track().belief().oldest()).isLessThanOrEqualTo(Gaze.REFRESH_AGE);
        }
    }

    @Test
    void budgetsReadBackAsTheyAreWritten() {
        assertThat(Stream.of("33ms", " 20 % ", "FULL", "0.5s", "100ms")
                        .map(text -> Budget.parse(text).toString()))
                .containsExactly("33ms", "20%", "full", "500ms", "100ms");
        for (String bad : List.of("33", "-1ms", "0ms", "101%", "NaNms", "")) {
            assertThatThrownBy(() -> Budget.parse(bad))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("budget");
        }
    }
}
