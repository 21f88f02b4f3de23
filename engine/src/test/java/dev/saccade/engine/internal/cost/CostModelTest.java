package dev.saccade.engine.internal.cost;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import org.junit.jupiter.api.Test;

class CostModelTest {
    private final CostModel model = new CostModel(new NetworkLatency(), new Size(480, 360));

    private void frames(int count, double totalMs, double deadlineMs) {
        for (int i = 0; i < count; i++) {
            FrameCosts costs = new FrameCosts();
            costs.decoded(2);
            costs.carriedAt(5);
            costs.selected(1);
            costs.selected(0.5);
            costs.fused(5000, 1);
            costs.polished(5000, 0.5);
            costs.wroteOutput(1);
            model.learn(costs, totalMs, deadlineMs);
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
