package dev.saccade.cli.broker;

import org.apache.kafka.common.utils.Time;

/**
 * The embedded broker's clock. It gives records their timestamps, so unlike {@link Time#SYSTEM} in this program it
 * follows the wall clock when that is set.
 */
final class WallTime implements Time {
    @Override
    public long milliseconds() {
        return System.currentTimeMillis();
    }

    @Override
    public long nanoseconds() {
        return System.nanoTime();
    }

    @Override
    public void sleep(long ms) {
        Time.SYSTEM.sleep(ms);
    }
}
