package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    @Test
    void theLimitCountsSelectedFrames() {
        assertThat(selected(new FrameSelector(5.0, 2), LongStream.range(0, 9).map(i -> 100 * i)))
                .containsExactly(0L, 2L);
    }
}
