package dev.saccade.engine.internal.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Stage;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CostModelTest {
    private final CostModel model = new CostModel(new NetworkLatency(), new Size(480, 360));

    private void frames(int count, double totalMs, double deadlineMs) {
        for (int i = 0; i < count; i++) {
            Map<Stage, Double> stages = Map.of(
                    Stage.DECODE,
                    2.0,
                    Stage.CARRY,
                    3.0,
                    Stage.REGIONS,
                    1.0,
                    Stage.SELECT,
                    0.5,
                    Stage.FUSE,
                    1.0,
                    Stage.POLISH,
                    0.5,
                    Stage.ENCODE,
                    1.0,
                    Stage.MODEL,
                    totalMs - 9);
            model.learn(
                    new FrameCosts(
                            stages,
                            stages.values().stream().mapToDouble(ms -> ms).sum(),
                            5000,
                            5000),
                    deadlineMs);
        }
    }

    @Test
    void eachStepIsLearnedPerUnitOfItsWork() {
        assertThat(model.estimate().bestOverheadMs()).isZero();
        frames(20, 30, 33);
        CostEstimate estimate = model.estimate();
        assertThat(estimate.selectMs()).isEqualTo(1.5);
        assertThat(estimate.fuseMsPerCell()).isEqualTo(1 / 5000.0);
        assertThat(estimate.polishMsPerCell()).isCloseTo(1e-4, within(1e-9));
        assertThat(estimate.bestCodingMs()).isEqualTo(3);
        assertThat(estimate.bestOverheadMs()).isEqualTo(7.5);
    }

    @Test
    void theSafetyMarginGrowsWithNearMissesButNotWithAnotherCamerasImpossibleBudget() {
        frames(20, 30, 33);
        double before = model.estimate().safetyMargin();
        frames(20, 30, 5);
        assertThat(model.estimate().safetyMargin()).isEqualTo(before);
        frames(3, 34, 33);
        assertThat(model.estimate().safetyMargin()).isCloseTo(before + 0.06, within(1e-9));
    }

    @Test
    void aSlowModelsTimeForEachCallIsLearnedApartFromItsTimeForEachPixel() {
        for (int pixels : new int[] {57_600, 10_800, 21_600, 34_560}) {
            model.network().record(pixels, 30 + pixels / 1728.0);
        }
        assertThat(model.estimate().network().bestMs(9216) / 1.05).isCloseTo(35.3, within(1.5));
    }

    @Test
    void callsThatAreAbortedAtOnceDoNotMakeTheNetworkSeemFast() {
        for (int i = 1; i < 20; i++) {
            model.network().record(10_000 * i, 5.0 * i);
        }
        for (int i = 0; i < 4; i++) {
            model.network().recordAborted(30_000, 0.1);
        }
        assertThat(model.estimate().network().bestMs(30_000)).isCloseTo(15, within(0.5));
    }
}
