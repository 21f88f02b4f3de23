package dev.saccade.sink.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShareSeriesTest {
    private static final int FIRST = 77;

    @ParameterizedTest
    @ValueSource(ints = {1, 300, 301, 419, 10_000})
    void spansCoverJustTheMasksThatWereAddedAndKeepTheirExtremes(int masks) {
        double[] shares = new Random(masks)
                .doubles(masks)
                .map(draw -> Math.max(0, draw - 0.7))
                .toArray();
        ShareSeries series = new ShareSeries();
        for (int index = 0; index < masks; index++) {
            series.add(ShareSeries.Span.of(FIRST + index, Map.of("person", shares[index])));
        }
        assertThat(series.spans()).hasSizeBetween(Math.min(masks, ShareSeries.MAX_SPANS / 2), ShareSeries.MAX_SPANS);
        long next = FIRST;
        for (ShareSeries.Span span : series.spans()) {
            assertThat(span.first()).isEqualTo(next);
            next = span.last() + 1;
            DoubleSummaryStatistics exact = Arrays.stream(shares, (int) span.first() - FIRST, (int) next - FIRST)
                    .summaryStatistics();
            assertThat(span.classes().getOrDefault("person", new ShareSeries.Range(0, 0)))
                    .isEqualTo(new ShareSeries.Range(exact.getMin(), exact.getMax()));
        }
        assertThat(next).isEqualTo(FIRST + masks);
    }
}
