package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FrameSelectorTest {
    private static List<Long> selected(FrameSelector selector, LongStream timesMs) {
        return timesMs.mapToObj(ms -> selector.next(ms * 1_000_000))
                .filter(FrameSelector.Choice::selected)
                .map(FrameSelector.Choice::number)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"30, 5", "29.97, 10", "25, 10", "15, 5", "30, 30", "30, 29", "10, 60", "60, 0.5"})
    void framesAreEvenlySpacedAtTheRateThoughTheirTimesAreRounded(double sourceRate, double rate) {
        LongStream minute =
                LongStream.range(0, Math.round(60 * sourceRate)).map(i -> Math.round(i * 1000 / sourceRate));
        List<Long> numbers = selected(new FrameSelector(rate, Long.MAX_VALUE), minute);
        assertThat(numbers).hasSize((int) (60 * Math.min(rate, sourceRate)));
        double step = Math.max(1, sourceRate / rate);
        for (int i = 1; i < numbers.size(); i++) {
            assertThat(numbers.get(i) - numbers.get(i - 1)).isBetween((long) step, (long) Math.ceil(step));
        }
    }

    @Test
    void aGapOrAJumpBackBringsNoBurstAndNoSilence() {
        LongStream times = LongStream.of(0, 100, 200, 5050, 5150, 5250, 5350, 0, 100, 200);
        assertThat(selected(new FrameSelector(5.0, Long.MAX_VALUE), times)).containsExactly(0L, 2L, 3L, 5L, 7L, 9L);
    }

    /** The masks of ten seconds at 30 frames a second and a rate of 5, by each frame's number. */
    private static List<Long> selected(LongUnaryOperator timestampMs, LongUnaryOperator arrivalMs) {
        FrameSelector selector = new FrameSelector(5.0, Long.MAX_VALUE);
        return LongStream.range(0, 300)
                .filter(i -> selector.next(timestampMs.applyAsLong(i) * 1_000_000, arrivalMs.applyAsLong(i) * 1_000_000)
                        .selected())
                .boxed()
                .toList();
    }

    private static long onTime(long frame) {
        return frame * 1000 / 30;
    }

    static Stream<Named<LongUnaryOperator>> wrongClocks() {
        return Stream.of(
                named("still", i -> 7000),
                named("backwards", i -> 99_000 - onTime(i)),
                named("a tenth of the speed", i -> onTime(i) / 10),
                named("a thirtieth of the speed", i -> i),
                named("whole seconds", i -> i / 30 * 1000),
                named("still for a while", i -> onTime(i < 90 ? i : Math.max(90, i - 90))),
                named("to and fro", i -> i % 2),
                named("starting again and again", i -> onTime(i % 4)));
    }

    @ParameterizedTest
    @MethodSource("wrongClocks")
    void aWrongClockGivesWayToTheArrivals(LongUnaryOperator timestampMs) {
        List<Long> numbers = selected(timestampMs, FrameSelectorTest::onTime);
        assertThat(numbers).hasSizeBetween(47, 51);
        for (int i = 2; i < numbers.size(); i++) {
            assertThat(numbers.get(i) - numbers.get(i - 1)).isBetween(5L, 7L);
        }
    }

    @Test
    void aGoodClockCountsThoughFramesArriveInBursts() {
        assertThat(selected(FrameSelectorTest::onTime, i -> onTime(i / 10 * 10)))
                .isEqualTo(LongStream.range(0, 50).map(i -> 6 * i).boxed().toList());
    }

    @Test
    void theLimitCountsSelectedFrames() {
        assertThat(selected(new FrameSelector(5.0, 2), LongStream.range(0, 9).map(i -> 100 * i)))
                .containsExactly(0L, 2L);
    }
}
