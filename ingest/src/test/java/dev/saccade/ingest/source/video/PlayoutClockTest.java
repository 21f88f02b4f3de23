package dev.saccade.ingest.source.video;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams of 25 frames a second, on a simulated clock. Times are in milliseconds. */
class PlayoutClockTest {

    private long[] played;
    private long[] arrived;

    private static long steady(int frame) {
        return 40L * frame;
    }

    private static long twoSecondBursts(int frame) {
        return 2000L * (frame / 50);
    }

    private void play(int frames, boolean segmented, IntToLongFunction timestamp, IntToLongFunction arrival) {
        PlayoutClock clock = new PlayoutClock(Duration.ofSeconds(10), segmented);
        Deque<PlayoutClock.Arrival> queue = new ArrayDeque<>();
        arrived = IntStream.range(0, frames).mapToLong(arrival).toArray();
        played = new long[frames];
        long nowNs = 0;
        for (int in = 0, out = 0; out < frames; ) {
            long arrivalNs = in < frames ? arrived[in] * 1_000_000 : Long.MAX_VALUE;
            if (!queue.isEmpty() && clock.dueNs(queue.element()) < arrivalNs) {
                nowNs = Math.max(nowNs, clock.dueNs(queue.element()));
                clock.played(queue.remove());
                played[out++] = nowNs / 1_000_000;
            } else {
                nowNs = arrivalNs;
                queue.add(clock.arrive(timestamp.applyAsLong(in++) * 1_000_000, nowNs));
            }
        }
    }

    private LongStream gaps() {
        return IntStream.range(1, played.length).mapToLong(i -> played[i] - played[i - 1]);
    }

    private LongStream delaysFrom(int frame) {
        return IntStream.range(frame, played.length).mapToLong(i -> played[i] - arrived[i]);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void burstsComeOutEvenlyAndWaitNoLongerThanOneBurst(boolean segmented) {
        play(3000, segmented, PlayoutClockTest::steady, PlayoutClockTest::twoSecondBursts);
        assertThat(gaps()).containsOnly(40L);
        assertThat(delaysFrom(0)).allMatch(delay -> delay < 2000);
    }

    @Test
    void aSmoothCameraIsNotDelayedByItsFirstBurstByJitterOrByAStall() {
        play(2000, false, PlayoutClockTest::steady, frame -> {
            long punctual = 40L * Math.max(frame, 50) + frame % 3 * 5L;
            return frame < 50 ? 2000 : frame >= 1000 && frame < 1075 ? 43_000 : punctual;
        });
        assertThat(delaysFrom(58)).containsOnly(0L);
    }

    @Test
    void reorderedFramesDoNotDelayASmoothCamera() {
        play(500, false, frame -> 40L * (frame + (frame % 3 == 0 ? 2 : -1)), PlayoutClockTest::steady);
        assertThat(delaysFrom(30)).allMatch(delay -> delay == 0);
    }

    @ParameterizedTest
    @ValueSource(longs = {-3_600_000, -2000, 5000, 95_443_717})
    void aJumpInTheTimestampsIsNeitherAPauseNorABurst(long jump) {
        play(500, true, frame -> 40L * frame + (frame >= 225 ? jump : 0), PlayoutClockTest::twoSecondBursts);
        assertThat(gaps()).containsOnly(40L);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.99, 1.01})
    void aDriftingClockBuildsUpNoDelayInAnHour(double rate) {
        play(90_000, true, PlayoutClockTest::steady, frame -> Math.round(rate * twoSecondBursts(frame)));
        assertThat(delaysFrom(0).max().orElseThrow()).isLessThan(2500);
        assertThat(gaps().min().orElseThrow()).isGreaterThanOrEqualTo(36);
    }

    @Test
    void theDelayAfterALateBurstIsGivenBack() {
        play(
                5000,
                true,
                PlayoutClockTest::steady,
                frame -> Math.max(twoSecondBursts(frame), frame >= 250 ? 13_000 : 0));
        assertThat(gaps().min().orElseThrow()).isGreaterThanOrEqualTo(36);
        assertThat(delaysFrom(4000)).allMatch(delay -> delay < 2000);
    }

    @Test
    void noFrameWaitsLongerThanTheBound() {
        play(3000, false, PlayoutClockTest::steady, frame -> 60_000L * (frame / 1500));
        assertThat(delaysFrom(0).max()).hasValue(10_000);
    }
}
