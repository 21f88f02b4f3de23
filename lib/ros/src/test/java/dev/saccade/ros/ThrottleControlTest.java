package dev.saccade.ros;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Simulates a camera, a server that queues without bound, and a link. Times are in milliseconds. */
class ThrottleControlTest {
    private static final long NS_PER_MS = 1_000_000;
    private static final long CAMERA_PERIOD = 33;
    private static final long DURATION = 120_000;

    private record Arrival(long time, long age, int connection) {}

    /** {@code transferAt} gives the link's time for one message, from the time at which that starts. */
    private static List<Arrival> simulate(LongUnaryOperator transferAt, long roundTrip) {
        List<Arrival> arrivals = new ArrayList<>();
        long now = 0;
        long interval = 0;
        for (int connection = 0; now < DURATION; connection++) {
            ThrottleControl control = new ThrottleControl(interval * NS_PER_MS, now * NS_PER_MS);
            OptionalLong change = OptionalLong.empty();
            long ping = now;
            boolean awaitingPong = false;
            // The connection takes two round trips, and its subscription half of one.
            for (long written = now + 5 * roundTrip / 2;
                    change.isEmpty() && now < DURATION;
                    written += Math.max(interval, CAMERA_PERIOD)) {
                if (awaitingPong && written >= ping + roundTrip / 2) {
                    control.onPong();
                    awaitingPong = false;
                }
                long start = Math.max(now, written + roundTrip / 2);
                now = start + transferAt.applyAsLong(start);
                arrivals.add(new Arrival(now, now - written, connection));
                long delay = awaitingPong ? Math.max(0, now - ping - roundTrip) : 0;
                change = control.onMessage(start * NS_PER_MS, now * NS_PER_MS, delay * NS_PER_MS);
                if (!awaitingPong) {
                    ping = now;
                    awaitingPong = true;
                }
            }
            interval = change.orElse(0) / NS_PER_MS;
        }
        return arrivals;
    }

    private static List<Arrival> lastMinute(List<Arrival> arrivals) {
        return arrivals.stream()
                .filter(arrival -> arrival.time() >= DURATION - 60_000)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(longs = {34, 40, 100, 500, 3000})
    void aSlowLinkSettlesWithNoQueueAndMostOfItsSpeedUsed(long transfer) {
        List<Arrival> settled = lastMinute(simulate(time -> transfer, 2));
        assertThat(settled).allMatch(arrival -> arrival.age() <= transfer + 1);
        assertThat(settled.stream().map(Arrival::connection).distinct()).hasSize(1);
        assertThat(settled.size() * transfer).isGreaterThan(45_000);
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 100, 800})
    void aFastLinkIsNotThrottledHoweverLongItsRoundTrip(long roundTrip) {
        assertThat(simulate(time -> 30, roundTrip)).allMatch(arrival -> arrival.connection() == 0);
    }

    @Test
    void theFullRateReturnsWhenTheLinkRecovers() {
        List<Arrival> arrivals = simulate(time -> time > 10_000 && time < 30_000 ? 400 : 1, 2);
        // The queue is noticed at the second message that was in it, which is the third or fourth to be slow.
        assertThat(arrivals).allMatch(arrival -> arrival.age() < 4 * 400);
        assertThat(lastMinute(arrivals)).hasSizeGreaterThanOrEqualTo((int) (60_000 / CAMERA_PERIOD));
    }
}
