package dev.saccade.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WallTimeTest {
    private static final long YEAR_MS = Duration.ofDays(365).toMillis();

    private long steadyMs = 50 * YEAR_MS;
    private long stepMs;
    private final WallTime time = new WallTime(() -> steadyMs + stepMs, () -> steadyMs);

    @Test
    void timestampsFollowEveryStepAtOnceAndRetentionAStepForwardAfterFiveMinutes() {
        stepMs = YEAR_MS;
        assertThat(time.milliseconds()).isEqualTo(steadyMs + YEAR_MS);
        assertThat(time.retentionMs()).isEqualTo(steadyMs);
        steadyMs += 299_000;
        assertThat(time.retentionMs()).isEqualTo(steadyMs);
        steadyMs += 1000;
        assertThat(time.retentionMs()).isEqualTo(steadyMs + YEAR_MS);

        stepMs = -YEAR_MS;
        assertThat(time.milliseconds()).isEqualTo(steadyMs - YEAR_MS);
        assertThat(time.retentionMs()).isEqualTo(steadyMs - YEAR_MS);
    }
}
