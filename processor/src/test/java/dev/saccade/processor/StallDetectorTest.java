package dev.saccade.processor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
    private final List<String> warnings = new ArrayList<>();
    private long seconds;
    private final StallDetector detector = new StallDetector(() -> seconds * 1_000_000_000, warnings::add);

    private void pass(int duration, boolean running) {
        for (int i = 0; i < duration; i++) {
            seconds++;
            detector.check(running);
        }
    }

    @Test
    void aShortRebalanceIsQuietAndAStalledRestoreIsNamedEverLessOften() {
        pass(15, false);
        pass(100, true);
        assertThat(warnings).isEmpty();
        TopicPartition changelog = new TopicPartition("changelog", 3);
        detector.onRestoreStart(changelog, "cameras", 0, 90);
        detector.onBatchRestored(changelog, "cameras", 41, 42);
        pass(100, false);
        assertThat(warnings).hasSize(3).allMatch(line -> line.contains("changelog-3 at offset 41 of 90"));
        detector.onRestoreEnd(changelog, "cameras", 90);
        pass(60, false);
        assertThat(warnings).hasSize(4).last().asString().contains("160 s", "waiting for the broker");
    }
}
