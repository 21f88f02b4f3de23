package dev.saccade.ingest;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A clock that moves only by being slept on. */
final class FakePacer implements Pacer {
    final List<Long> sleepsMs = new ArrayList<>();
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
