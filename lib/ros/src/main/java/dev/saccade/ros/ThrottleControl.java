package dev.saccade.ros;

import java.util.OptionalLong;

/**
 * Chooses the interval between a subscription's messages, rosbridge's {@code throttle_rate}, to fit the link. One
 * instance watches one connection. The subscriber sends a ping after the first message that follows each pong, so the
 * further messages that come before the next pong were waiting in the server. Not thread-safe.
 */
final class ThrottleControl {
    /** Above the jitter of a wireless link or a busy server, which is no reason to drop frames. */
    private static final long MAX_QUEUE_DELAY_NS = 300_000_000;
    /** The interval is this multiple of a message's time on the link, which leaves a fifth of the link idle. */
    private static final double HEADROOM = 1.25;
    /** How long the link is watched before the interval is shortened. */
    private static final long OBSERVATION_NS = 5_000_000_000L;
    /** Every change costs a new connection, so an interval is shortened only to this fraction of it or less. */
    private static final double MAX_SHORTENED_FRACTION = 0.7;
    /** Small messages come in bursts that overstate the link's speed, so one step goes no further than this. */
    private static final double MIN_SHORTENED_FRACTION = 0.25;
    /** Cameras are slower than 100 frames a second, so a shorter interval is the same as none. */
    private static final long MIN_INTERVAL_NS = 10_000_000;

    private final long intervalNs;
    private int messagesSincePong;
    private long firstQueuedEndNs;
    private long observedSinceNs;
    private long maxTransferNs;

    /** The interval is 0 for a subscription that is not throttled. */
    ThrottleControl(long intervalNs, long nowNs) {
        this.intervalNs = intervalNs;
        observedSinceNs = nowNs;
    }

    void onPong() {
        messagesSincePong = 0;
    }

    /**
     * Takes the times of a message's first and last bytes, and returns a new interval if this one should be changed.
     *
     * @param queueDelayNs how much longer than a round trip the ping has been unanswered
     */
    OptionalLong onMessage(long startNs, long endNs, long queueDelayNs) {
        int queuedMessages = messagesSincePong++;
        if (queuedMessages == 1) {
            firstQueuedEndNs = endNs;
        } else if (queuedMessages > 1 && queueDelayNs > MAX_QUEUE_DELAY_NS) {
            // Queued messages follow each other with no gap, so their spacing is the time that each one needs.
            long spacingNs = (endNs - firstQueuedEndNs) / (queuedMessages - 1);
            return OptionalLong.of((long) (HEADROOM * Math.max(spacingNs, intervalNs)));
        }
        maxTransferNs = Math.max(maxTransferNs, endNs - startNs);
        if (intervalNs == 0 || endNs - observedSinceNs < OBSERVATION_NS) {
            return OptionalLong.empty();
        }
        long shorterNs = (long) Math.max(HEADROOM * maxTransferNs, MIN_SHORTENED_FRACTION * intervalNs);
        observedSinceNs = endNs;
        maxTransferNs = 0;
        return shorterNs > MAX_SHORTENED_FRACTION * intervalNs
                ? OptionalLong.empty()
                : OptionalLong.of(shorterNs < MIN_INTERVAL_NS ? 0 : shorterNs);
    }
}
