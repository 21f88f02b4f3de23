package dev.saccade.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.ingest.source.FakeTimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplayWindowTest {
    private static final long DAY_MS = Duration.ofDays(1).toMillis();
    private final FakeTimeSource time = new FakeTimeSource();

    private List<String> play(ReplayWindow window, int seconds, int bytesPerSecond) {
        List<String> said = new ArrayList<>();
        for (int second = 0; second < seconds; second++) {
            window.add(0, bytesPerSecond);
            window.add(1, bytesPerSecond / 2);
            time.sleep(Duration.ofSeconds(1));
            window.update().ifPresent(said::add);
        }
        return said;
    }

    @Test
    void theBusiestPartitionDecidesAndOnlyANotableChangeIsSaidAgain() {
        ReplayWindow window = new ReplayWindow("frames", 1L << 30, DAY_MS, time);
        assertThat(window.seconds()).isNaN();
        assertThat(play(window, 70, 700_000))
                .containsExactly(
                        "frames holds about 26 minutes: its busiest partition gets 5.60 Mbit/s, and keeps 1024 MB");
        assertThat(play(window, 600, 650_000)).isEmpty();
        assertThat(play(window, 600, 350_000)).singleElement().asString().contains("51 minutes");
    }

    @Test
    void aThinStreamIsKeptForTheRetentionTime() {
        assertThat(play(new ReplayWindow("frames", 1L << 30, DAY_MS, time), 10, 1000))
                .containsExactly("frames holds about 1440 minutes, its retention by time");
        assertThat(play(new ReplayWindow("frames", Long.MAX_VALUE, Long.MAX_VALUE, time), 10, 1000))
                .containsExactly("frames keeps every frame, since it has no retention limit");
    }
}
