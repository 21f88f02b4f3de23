package dev.saccade.processor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerLoadTest {
    @ParameterizedTest
    @CsvSource({"2, 4", "20, 0"})
    void aThreadThatHardlyWaitsIsOverloadedOnceInEachWindow(long waitMs, int expected) {
        WorkerLoad load = new WorkerLoad();
        int overloads = 0;
        for (long ms = 0; ms <= 1000; ms += 50) {
            load.waited(ms * 1_000_000, (ms + waitMs) * 1_000_000);
            overloads += load.takeOverload() ? 1 : 0;
        }
        assertThat(overloads).isEqualTo(expected);
    }
}
