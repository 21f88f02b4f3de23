package dev.saccade.ingest.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.net.Causes;
import dev.saccade.protocol.CameraStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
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
    void aCamerasStatusFollowsItsConnectionsAndGivesTheCause() {
        Iterator<String> attempts =
                List.of(Causes.TIMEOUT, "", Causes.TIMEOUT, "not found", "").iterator();
        List<String> seen = new ArrayList<>();
        Source[] camera = new Source[1];
        Runnable look = () -> {
            CameraStatus status = camera[0].health().orElseThrow().status();
            seen.add(status.state() + ", " + status.reason() + ", " + status.lastFrameAgeMs() + ", "
                    + status.reconnections());
        };
        camera[0] = new ReconnectingSource(
                "door",
                () -> {
                    look.run();
                    String failure = attempts.next();
                    if (!failure.isEmpty()) {
                        throw new SourceException(failure);
                    }
                    return connection(1);
                },
                Duration.ofSeconds(5),
                time);
        camera[0].next();
        look.run();
        time.sleep(Duration.ofSeconds(6));
        look.run();
        camera[0].next();
        look.run();
        assertThat(seen)
                .containsExactly(
                        "CONNECTING, null, null, 0",
                        "FAILED, " + Causes.TIMEOUT + ", null, 0",
                        "LIVE, null, 0, 0",
                        "STALLED, it is connected, but sends no frames, 6000, 0",
                        "FAILED, cut short, 6250, 0",
                        "STALLED, " + Causes.TIMEOUT + ", 6750, 0",
                        "FAILED, not found, 7750, 0",
                        "LIVE, null, 0, 1");
        assertThat(camera[0].health().orElseThrow().failures()).isEqualTo(4);
    }

    @Test
    void aDeadCameraIsTriedEverLessOftenUntilItIsBack() {
        AtomicInteger tries = new AtomicInteger();
        Source camera = new ReconnectingSource(
                "door", () -> connection(tries.incrementAndGet() > 8 ? 1 : 0), Duration.ofSeconds(5), time);
        assertThat(camera.next()).isNotNull();
        assertThat(camera.next()).isNotNull();
        assertThat(time.sleepsMs).containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 15_000L, 15_000L, 250L);
    }
}
