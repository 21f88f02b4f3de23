package dev.saccade.engine.internal.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeStatisticsTest {
    @ParameterizedTest
    @CsvSource({"0.01, 0.2", "0.04, 0.8", "0, 0.133", "0.5, 1.2"})
    void theCalibrationFollowsTheMeasuredChangeWithinItsLimits(float measured, float calibration) {
        ProbeStatistics statistics = ProbeStatistics.NONE;
        for (int probe = 0; probe < 60; probe++) {
            statistics = statistics.withChange(0.05f, measured);
        }
        assertThat(statistics.calibration()).isCloseTo(calibration, within(0.02f));
    }
}
