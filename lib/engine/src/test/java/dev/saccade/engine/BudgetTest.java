package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Ages;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.probe.Budget;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of budget lets a frame spend. */
class BudgetTest extends FakeClockFixture {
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
            assertThat(Ages.greatestIn(
                            camera.history().temporalState().orElseThrow().belief()))
                    .isLessThan(Belief.MAX_AGE);
            if (i >= byFrame) {
                assertThat(Panorama.overlap(result, 0)).isGreaterThan(0.8);
            }
        }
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
