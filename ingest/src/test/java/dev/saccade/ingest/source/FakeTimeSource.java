package dev.saccade.ingest.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A clock that moves only by being slept on. */
public final class FakeTimeSource implements TimeSource {
    public final List<Long> sleepsMs = new ArrayList<>();
    private long nanos;

    @Override
    public long nanos() {
        return nanos;
    }

    @Override
    public void sleep(Duration time) {
        sleepsMs.add(time.toMillis());
        nanos += Math.max(0, time.toNanos());
    }
}
