package dev.saccade.engine.probe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class PlanTest {
    private static final Budget BUDGET = new Budget.Time(33);

    private final Plan plan = new Plan(new Size(480, 360));

    private void frames(int count, Budget budget, double modelMs, int cells) {
        for (int i = 0; i < count; i++) {
            AtomicLong clock = new AtomicLong();
            Stopwatch frame = new Stopwatch(clock::get);
            Map.of(Stage.MODEL, modelMs, Stage.FUSE, cells / 5000.0, Stage.POLISH, 2.0, Stage.ENCODE, 1.0)
                    .forEach((stage, ms) -> {
                        clock.addAndGet((long) (1e6 * ms));
                        frame.lap(stage);
                    });
            plan.learn(frame, budget, new Plan.Fused(cells, false), 1);
        }
    }

    @Test
    void aWholeFrameLeavesTheNetworkLessTimeThanTheWindowsBeforeIt() {
        frames(20, BUDGET, 20, 5000);
        assertThat(plan.networkEndMs(33, 5000) - plan.networkEndMs(33, 40_000)).isCloseTo(7, within(0.01));
        assertThat(plan.abortMs(33, 40_000)).isBetween(plan.networkEndMs(33, 40_000), 33.0 - 8 - 1);
    }

    @Test
    void slackGrowsWithNearMissesButNotWithAnotherCamerasHopelessBudget() {
        frames(20, BUDGET, 20, 5000);
        double before = plan.polishEndMs(33);
        frames(20, new Budget.Time(5), 20, 5000);
        assertThat(plan.polishEndMs(33)).isCloseTo(before, within(0.01));
        frames(3, BUDGET, 30, 5000);
        assertThat(plan.polishEndMs(33)).isLessThan(before - 1);
    }

    @Test
    void callsThatAreAbortedAtOnceDoNotMakeTheNetworkSeemFast() {
        NetworkCost cost = new NetworkCost();
        for (int i = 1; i < 20; i++) {
            cost.record(10_000 * i, 5.0 * i);
        }
        for (int i = 0; i < 4; i++) {
            cost.recordAborted(30_000, 0.1);
        }
        assertThat(cost.bestMs(30_000)).isCloseTo(15, within(0.5));
    }
}
