package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReconnectingSourceTest {
    private final FakeTimeSource time = new FakeTimeSource();

    /** A connection that gives so many frames, and then fails. */
    private static Source connection(int frames) {
        AtomicInteger left = new AtomicInteger(frames);
        return new Source() {
            @Override
            public SourceFrame next() {
                if (left.getAndDecrement() == 0) {
                    throw new SourceException("cut short");
                }
                return SourceFrame.at("door", new byte[100], 0);
            }

            @Override
            public boolean isLive() {
                return true;
            }
        };
    }

    @Test
    void aDeadCameraIsTriedEverLessOftenUntilItIsBack() {
        AtomicInteger tries = new AtomicInteger();
        Source camera = new ReconnectingSource("door", () -> connection(tries.incrementAndGet() > 8 ? 1 : 0), time);
        assertThat(camera.next()).isNotNull();
        assertThat(camera.next()).isNotNull();
        assertThat(time.sleepsMs).containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 15_000L, 15_000L, 250L);
    }
}
