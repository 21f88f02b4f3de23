package dev.saccade.processor;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Says what the processor is waiting for, when it has not been taking frames for some time. */
final class StallDetector implements StateRestoreListener {
    /** Longer than a start usually takes, and than the group waits for a processor that has died. */
    private static final Duration INTERVAL = Duration.ofSeconds(20);

    private static final int MAX_LISTED = 3;

    private final LongSupplier nanoClock;
    private final Consumer<String> warn;
    private final Map<TopicPartition, Restore> restores = new ConcurrentHashMap<>();
    private long runningNanos;
    private long nextWarningNanos;

    private record Restore(long offset, long end) {}

    StallDetector(LongSupplier nanoClock, Consumer<String> warn) {
        this.nanoClock = nanoClock;
        this.warn = warn;
        check(true);
    }

    /** To be called often, from one thread. Each warning comes after twice the wait of the one before. */
    void check(boolean running) {
        long now = nanoClock.getAsLong();
        if (running) {
            runningNanos = now;
            nextWarningNanos = now + INTERVAL.toNanos();
        } else if (now - nextWarningNanos >= 0) {
            nextWarningNanos = now + (now - runningNanos);
            warn.accept("the processor has not been taking all its frames for "
                    + Duration.ofNanos(now - runningNanos).toSeconds() + " s: " + reason());
        }
    }

    private String reason() {
        if (restores.isEmpty()) {
            return "it is waiting for the broker, for its group to share out the partitions, or for an open transaction to end";
        }
        int more = restores.size() - MAX_LISTED;
        return restores.entrySet().stream()
                .map(restore -> restore.getKey() + " at offset "
                        + restore.getValue().offset() + " of "
                        + restore.getValue().end())
                .sorted()
                .limit(MAX_LISTED)
                .collect(Collectors.joining(
                        ", ", "it is restoring cameras' state from ", more > 0 ? ", and " + more + " more" : ""));
    }

    @Override
    public void onRestoreStart(TopicPartition partition, String store, long startOffset, long endOffset) {
        restores.put(partition, new Restore(startOffset, endOffset));
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long batchEndOffset, long records) {
        restores.computeIfPresent(partition, (same, restore) -> new Restore(batchEndOffset, restore.end()));
    }

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long records) {
        restores.remove(partition);
    }

    @Override
    public void onRestoreSuspended(TopicPartition partition, String store, long records) {
        restores.remove(partition);
    }
}
