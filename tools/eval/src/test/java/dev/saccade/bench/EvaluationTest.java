package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.Settings;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EvaluationTest {
    private static final Size SIZE = new Size(192, 128);

    private static Evaluation evaluation(boolean withFloatForm, boolean equalTime, int seeds) {
        List<Dataset.Sample> samples = IntStream.range(0, 6)
                .mapToObj(i -> BrightSquares.frame(SIZE, 220, new Box(20 + 6 * i, 30, 40, 40)))
                .map(image -> new Dataset.Sample("frame", () -> image, null))
                .toList();
        return new Evaluation(
                new Dataset(samples, Set.of()),
                new BrightSquares(),
                withFloatForm ? Optional.of(new BrightSquares()) : Optional.empty(),
                new Evaluation.Options(false, false, equalTime, seeds, 1));
    }

    @Test
    void wIsTheFloatModelsTimeAndRatiosAreToTheModelThatRuns() {
        Evaluation evaluation = evaluation(true, false, 1);
        assertThat(evaluation.wMs())
                .isEqualTo(evaluation.wholeFloat().orElseThrow().p50Ms());
        assertThat(evaluation.whole().timeRatio()).isEqualTo(1);
    }

    @Test
    void onlyMethodsWithNoStopRuleAreMatchedAtAuto() {
        Evaluation evaluation = evaluation(false, false, 1);
        assertThat(evaluation.run(Method.SCALED, Settings.DEFAULT, "auto").matchedShare())
                .isNotNull();
        assertThat(evaluation.run(Method.NO_POLISH, Settings.DEFAULT, "auto").matchedShare())
                .isNull();
        assertThat(evaluation.run(Method.SCALED, Settings.DEFAULT, "50%").matchedShare())
                .isNull();
    }

    @Test
    void withEqualTimeAnAblationIsMatchedAtAShare() {
        Row row = evaluation(false, true, 1).run(Method.NO_POLISH, Settings.DEFAULT, "50%");
        assertThat(row.matchedShare()).isNotNull();
        assertThat(row.budget()).isEqualTo("50%");
    }

    @Test
    void onlyRandomMethodsAreRepeatedAndEachSeedDiffers() {
        Evaluation evaluation = evaluation(false, false, 3);
        Row random = evaluation.run(Method.RANDOM, Settings.DEFAULT, "40%");
        assertThat(random.seeds()).isEqualTo(3);
        assertThat(random.miouSd()).isPositive();
        Row held = evaluation.run(Method.KEY_HELD, Settings.DEFAULT, "50%");
        assertThat(held.seeds()).isEqualTo(1);
        assertThat(held.miouSd()).isNull();
        assertThat(held.noNetwork()).isEqualTo(50);
    }

    @Test
    void aRowHasTheMeanAndTheSampleDeviationOverSeeds() {
        RowBuilder builder = new RowBuilder();
        for (double value : new double[] {2, 4, 6}) {
            FrameOutcome outcome = new FrameOutcome(SIZE, new byte[0], Optional.empty(), value, Map.of(), 1);
            builder.add(
                    new Playback(List.of(outcome), value),
                    new MaskScorer.Scores(new Accuracy(0, 0, value), 2 * value, Optional.empty()));
        }
        Row row = builder.build("method", "5ms", null, 5.0, 8);
        assertThat(row.accuracy().miou()).isEqualTo(4);
        assertThat(row.miouSd()).isCloseTo(2, within(1e-9));
        assertThat(row.boundaryIouSd()).isCloseTo(4, within(1e-9));
        assertThat(row.timeRatio()).isEqualTo(0.5);
        assertThat(row.onTime()).isCloseTo(66.67, within(0.01));
    }

    @Test
    void theSearchFindsTheShareThatTakesTheTargetTime() {
        // 5 ms of overhead, and a slope a third steeper than the plain model's 30 ms suggests.
        ShareSearch.Match<Double> match = ShareSearch.find(15, 60, 30, percent -> 5 + 0.4 * percent, ms -> ms);
        assertThat(match.percent()).isCloseTo(25, within(1.0));
        assertThat(match.pass()).isEqualTo(5 + 0.4 * match.percent());
    }

    @Test
    void theSearchStopsAtTheSmallestOrLargestShare() {
        List<Double> tried = new ArrayList<>();
        ShareSearch.Match<Double> tooSlow = ShareSearch.find(
                2,
                10,
                30,
                percent -> {
                    tried.add(percent);
                    return 5 + 0.3 * percent;
                },
                ms -> ms);
        assertThat(tooSlow.percent()).isEqualTo(ShareSearch.MIN_PERCENT);
        assertThat(tried).hasSize(2);
        assertThat(ShareSearch.find(90, 10, 30, percent -> 0.3 * percent, ms -> ms)
                        .percent())
                .isEqualTo(100);
    }

    @Test
    void cpuTimeCountsOtherThreads() throws Exception {
        ExecutorService worker = Executors.newSingleThreadExecutor();
        try {
            DoubleSupplier cpuMs = CpuClock.forNetworkThreads(1).start();
            long workerNanos = worker.submit(() -> {
                        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
                        while (threads.getCurrentThreadCpuTime() < 50_000_000) {
                            Thread.onSpinWait();
                        }
                        return threads.getCurrentThreadCpuTime();
                    })
                    .get();
            assertThat(cpuMs.getAsDouble()).isGreaterThanOrEqualTo(workerNanos / 1e6);
        } finally {
            worker.shutdown();
        }
    }
}
