package dev.saccade.cli.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SummaryTest {
    @Test
    void oneCamerasRejectionsHideNoOtherCauseAndCannotFloodTheLog() {
        Summary summary = new Summary();
        assertThat(IntStream.range(0, 100).filter(frame -> summary.countRejection("door", "damaged")))
                .hasSize(20);
        assertThat(summary.countRejection("yard", "damaged")).isTrue();
        assertThat(summary.countRejection("door", "cut short")).isTrue();
        assertThat(summary.countRejection("yard", "damaged")).isFalse();
        assertThat(IntStream.range(0, 100).filter(frame -> summary.countRejection("door", "cause " + frame)))
                .hasSizeLessThan(20);
        assertThat(summary.rejected()).isEqualTo(203);
    }
}
