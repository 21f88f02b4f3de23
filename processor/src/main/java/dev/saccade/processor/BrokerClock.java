package dev.saccade.processor;

import dev.saccade.protocol.SteadyClock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The brokers' time, by which they refuse and delete records. It is learned from the timestamps that they give, so it
 * holds when this machine's clock is wrong or is set. Any thread may use it.
 */
final class BrokerClock {
    private final LongSupplier wallMs;
    private volatile @Nullable Long aheadOfSteadyMs;

    /** {@code wallMs} stands in until a broker has told the time. */
    BrokerClock(LongSupplier wallMs) {
        this.wallMs = wallMs;
    }

    /** Takes the timestamp that a broker has just given a record. */
    void observe(long appendedMs) {
        aheadOfSteadyMs = appendedMs - SteadyClock.millis();
    }

    long millis() {
        Long aheadMs = aheadOfSteadyMs;
        return aheadMs == null ? wallMs.getAsLong() : SteadyClock.millis() + aheadMs;
    }
}
