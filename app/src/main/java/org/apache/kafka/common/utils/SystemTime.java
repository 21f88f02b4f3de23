package org.apache.kafka.common.utils;

import dev.saccade.protocol.SteadyClock;

/**
 * Takes the place of Kafka's class of this name, by coming before it on the class path.
 *
 * <p>Kafka's producer, consumer and admin client measure every timeout and pause by this class, and take no other clock.
 * On the wall clock, one that is set back stops them for as long as the step, and one that is set forward expires the
 * records on their way. So they get the {@link SteadyClock}.
 */
final class SystemTime implements Time {
    private static final SystemTime INSTANCE = new SystemTime();

    private SystemTime() {}

    /** Kafka calls this for {@link Time#SYSTEM}. */
    public static SystemTime getSystemTime() {
        return INSTANCE;
    }

    @Override
    public long milliseconds() {
        return renewsLogins(Thread.currentThread().getName()) ? System.currentTimeMillis() : SteadyClock.millis();
    }

    /** These threads compare the time with a token's or a ticket's expiry, which another machine has set. */
    private static boolean renewsLogins(String thread) {
        return thread.startsWith("kafka-expiring-relogin-thread") || thread.startsWith("kafka-kerberos-refresh-thread");
    }

    @Override
    public long nanoseconds() {
        return System.nanoTime();
    }

    @Override
    public void sleep(long ms) {
        Utils.sleep(ms);
    }
}
