package dev.saccade.engine.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.internal.cost.CostEstimate;
import dev.saccade.engine.probe.Budget;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each policy as a table from snapshot to decision. The network takes 1 ms for 1,000 pixels times {@code load}, and
 * probes have 5,000 to 100,000 pixels. A budget of 50 ms has a margin of 5 ms and output takes 5 ms,
 * so the network must end at 40 ms, less 1 ms for each 10,000 cells to fuse.
 */
class BudgetPolicyTest {
    private static final ProbeLimits LIMITS = new ProbeLimits(5_000, 100_000, 4);
    private static final BudgetPolicy TIME = BudgetPolicy.of(Budget.parse("50ms"));

    private static CostEstimate costs(double load, double overheadMs) {
        return new CostEstimate(new CostEstimate.Latency(0, 0.001, load, load), 2, 1e-4, 0, 5, 4, overheadMs, 0.1);
    }

    private static Snapshot at(double elapsedMs, int spentPixels) {
        return new Snapshot(
                ProbePurpose.ADDITIONAL,
                elapsedMs,
                0,
                spentPixels,
                0,
                Optional.empty(),
                0,
                false,
                false,
                LIMITS,
                costs(1, 10));
    }

    private static String describe(Decision decision) {
        if (decision instanceof Decision.Wait wait) {
            return Double.isFinite(wait.untilMs()) ? "wait until " + Math.round(wait.untilMs()) : "wait";
        } else if (decision instanceof Decision.MakeProbe probe) {
            String verb = !(probe instanceof Decision.RunNow run) ? "submit" : run.isAbortable() ? "try" : "run";
            return verb + " " + Math.round(probe.maxPixels() / 1000.0) + "k";
        }
        return "stop";
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        # case                                    | purpose    | elapsed | load | overhead | spent | missed | cells | decision
        the time left is used                     | ROUTINE    | 10      | 1    | 10       | 0     | 0      | 0     | try 29k
        a busy machine gets a smaller probe       | ROUTINE    | 10      | 2    | 10       | 0     | 0      | 0     | try 15k
        more cells to fuse leave fewer pixels     | ROUTINE    | 10      | 1    | 10       | 0     | 0      | 50000 | try 25k
        the smallest probe is tried if it may fit | ROUTINE    | 36      | 1    | 10       | 0     | 0      | 0     | try 5k
        too late for any probe                    | ROUTINE    | 40      | 1    | 10       | 0     | 0      | 0     | stop
        after two misses the probe must finish    | ROUTINE    | 40      | 1    | 10       | 0     | 2      | 0     | run 5k
        a refresh is tried however late           | REFRESH    | 45      | 1    | 10       | 0     | 0      | 25000 | try 5k
        the first probe is large however late     | INITIAL    | 45      | 1    | 10       | 0     | 0      | 25000 | run 30k
        a slow model gets a good first probe      | INITIAL    | 10      | 10   | 10       | 0     | 0      | 25000 | run 20k
        a slow model goes to the background       | ROUTINE    | 10      | 10   | 10       | 0     | 0      | 0     | submit 20k
        so does its refresh                       | REFRESH    | 10      | 10   | 10       | 0     | 0      | 25000 | submit 20k
        a frame that will be late gets a good one | ROUTINE    | 45      | 1    | 48       | 0     | 0      | 0     | run 20k
        time left over buys another probe         | ADDITIONAL | 30      | 1    | 10       | 9000  | 0      | 0     | try 10k
        but not one that only might fit           | ADDITIONAL | 36      | 1    | 10       | 9000  | 0      | 0     | stop
        nor one after an abort                    | ADDITIONAL | 20      | 1    | 10       | 0     | 0      | 0     | stop
        nor more than a whole frame               | ADDITIONAL | 20      | 0.1  | 10       | 100000| 0      | 0     | stop
        """)
    void time(
            String name,
            ProbePurpose purpose,
            double elapsedMs,
            double load,
            double overheadMs,
            int spent,
            int missed,
            int cells,
            String expected) {
        Snapshot now = new Snapshot(
                purpose,
                elapsedMs,
                0,
                spent,
                missed,
                Optional.empty(),
                cells,
                false,
                false,
                LIMITS,
                costs(load, overheadMs));
        assertThat(describe(TIME.decide(now))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        # budget | purpose    | credit | spent  | decision
        20%      | ROUTINE    | 20000  | 0      | run 20k
        20%      | ADDITIONAL | 6000   | 14000  | run 6k
        20%      | ADDITIONAL | 4000   | 16000  | stop
        1%       | ROUTINE    | 4000   | 0      | stop
        1%       | INITIAL    | 1000   | 0      | run 5k
        1%       | REFRESH    | 1000   | 0      | run 5k
        auto     | INITIAL    | 0      | 0      | run 100k
        auto     | ADDITIONAL | 0      | 30000  | run 70k
        auto     | ADDITIONAL | 0      | 97000  | stop
        full     | INITIAL    | 0      | 0      | run 100k
        full     | ROUTINE    | 0      | 0      | run 100k
        full     | ADDITIONAL | 0      | 100000 | stop
        """)
    void budgetsWithNoDeadlineIgnoreTheClock(
            String budget, ProbePurpose purpose, int credit, int spent, String expected) {
        Snapshot now = new Snapshot(
                purpose, 1e6, credit, spent, 0, Optional.empty(), 0, false, false, LIMITS, costs(100, 1e6));
        assertThat(describe(BudgetPolicy.of(Budget.parse(budget)).decide(now))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        # budget | age | due | decision
        50ms     | 2   | 35  | wait until 36
        50ms     | 2   | 36  | stop
        50ms     | 0   | 20  | stop
        50ms     | 30  | 900 | wait
        20%      | 29  | 0   | stop
        20%      | 30  | 0   | wait
        full     | 1   | 0   | stop
        """)
    void withAProbeInTheBackground(String budget, int ageFrames, double dueMs, String expected) {
        Snapshot now = new Snapshot(
                ProbePurpose.ROUTINE,
                10,
                20_000,
                0,
                0,
                Optional.of(new Snapshot.Pending(ageFrames, dueMs)),
                0,
                false,
                false,
                LIMITS,
                costs(1, 10));
        assertThat(describe(BudgetPolicy.of(Budget.parse(budget)).decide(now))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"20%, 3000, 20000", "1%, 0, 1000", "1%, 3000, 4000", "1%, 90000, 6000", "50ms, 3000, 3000"})
    void creditIsSavedOnlyTowardsTheSmallestProbe(String budget, int unspent, int expected) {
        assertThat(BudgetPolicy.of(Budget.parse(budget)).creditForFrame(unspent, LIMITS))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"0.1, try 275k", "1, submit 200k", "4, submit 50k"})
    void aFixedCamerasRefreshGoesToTheBackgroundUnlessTheWholeFrameFits(double load, String expected) {
        Snapshot now = new Snapshot(
                ProbePurpose.REFRESH, 10, 0, 0, 0, Optional.empty(), 25_000, true, false, LIMITS, costs(load, 10));
        assertThat(describe(TIME.decide(now))).isEqualTo(expected);
    }

    @Test
    void aProbeIsAbortedBetweenItsPlannedEndAndTheDeadline() {
        assertThat(((Decision.RunNow) TIME.decide(at(20, 9000))).fusedByMs()).isBetween(40.5, 50.0 - 5);
    }
}
