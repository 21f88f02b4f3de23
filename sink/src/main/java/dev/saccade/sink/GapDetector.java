package dev.saccade.sink;

import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.Losses;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Accounts for every offset of the frames topic, so that a sink can say how many frames it will never have a result
 * for. Retention may have deleted them before they were segmented, or deleted their timings before the sink read those.
 *
 * <p>A jump in offsets is not a loss by itself, since a producer's transactions take up offsets too. It counts only
 * where retention is known to have deleted something.
 */
final class GapDetector {
    private final String framesTopic;
    private final Losses losses;
    /** By partition, the offset of the first frame that is not yet accounted for. Other threads read it. */
    private final Map<Integer, Long> next = new ConcurrentHashMap<>();
    /** The partitions whose timings records expired unread, and whose lost frames are not yet counted. */
    private final Set<Integer> timingsExpired = new HashSet<>();

    GapDetector(String framesTopic, Losses losses) {
        this.framesTopic = framesTopic;
        this.losses = losses;
    }

    /** Takes up where the sink's last run stopped. A new sink starts with its first result, or when it finds none. */
    void resume(int partition, long nextOffset) {
        next.putIfAbsent(partition, nextOffset);
    }

    void onTimingsExpired(int partition) {
        timingsExpired.add(partition);
    }

    /**
     * Notes a frame's result. {@code framesStart} gives the oldest offset left on the partition, and is seldom asked.
     */
    void onResult(int partition, long offset, LongSupplier framesStart) {
        long expected = next.getOrDefault(partition, offset);
        if (timingsExpired.remove(partition)) {
            report(partition, expected, offset);
        } else if (offset > expected) {
            report(partition, expected, Math.min(offset, framesStart.getAsLong()));
        }
        next.put(partition, Math.max(expected, offset + 1));
    }

    /**
     * Notes that the sink has read every timings record of a partition, so that a gap is found even if no frame
     * follows.
     *
     * @param processed the processors' committed offset, as it was before the timings were found to be at their end
     * @param framesStart the oldest offset that was left on the partition before that
     */
    void onCaughtUp(int partition, long processed, long framesStart) {
        long end = Math.max(processed, framesStart);
        long expected = next.getOrDefault(partition, end);
        report(partition, expected, timingsExpired.remove(partition) ? end : framesStart);
        next.put(partition, Math.max(expected, end));
    }

    private void report(int partition, long first, long end) {
        if (end > first) {
            losses.expired(
                    end - first,
                    "the frames at " + new ExpiredOffsets(new TopicPartition(framesTopic, partition), first, end)
                            + " have no results here, because retention deleted them or their results before they were read");
        }
    }

    /** By partition, the offset of the first frame that has neither been delivered nor been reported lost. */
    Map<Integer, Long> nextOffsets() {
        return Map.copyOf(next);
    }
}
