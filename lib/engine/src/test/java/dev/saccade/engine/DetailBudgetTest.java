package dev.saccade.engine;

import static dev.saccade.engine.Plaza.DISTANT;
import static dev.saccade.engine.Plaza.found;
import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.probe.Budget;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When and where detail may spend: budgets, zones and overloaded workers. */
class DetailBudgetTest extends DetailFixture {
    @Test
    void unrelatedFramesGetNoFineProbesUnlessTheBudgetIsFull() {
        start(Plaza.describe(), Settings.DEFAULT.withReuse(false));
        hold(Plaza.with(DISTANT), 3);
        assertThat(fineRequests()).isZero();
        assertThat(found(show(Plaza.with(DISTANT), new Budget.Full()), DISTANT)).isGreaterThan(0.7);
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
}
