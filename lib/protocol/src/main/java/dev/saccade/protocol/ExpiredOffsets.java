package dev.saccade.protocol;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * Records that retention deleted before a consumer read them. A consumer passes over those in silence unless it has
 * {@code auto.offset.reset=none}, with which it throws.
 *
 * @param first the offset that the consumer wanted
 * @param end the first offset that the partition still holds
 */
public record ExpiredOffsets(TopicPartition partition, long first, long end) {
    /** Moves a consumer that has thrown to the oldest records that are left, and returns what it has missed. */
    public static List<ExpiredOffsets> skip(Consumer<?, ?> consumer, OffsetOutOfRangeException error) {
        Map<TopicPartition, Long> wanted = error.offsetOutOfRangePartitions();
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(wanted.keySet());
        starts.forEach(consumer::seek);
        // An offset past the end, as when a topic was deleted and made again, is out of range too, but is no loss.
        return starts.entrySet().stream()
                .map(start -> new ExpiredOffsets(
                        start.getKey(), wanted.getOrDefault(start.getKey(), start.getValue()), start.getValue()))
                .filter(gap -> gap.end() > gap.first())
                .toList();
    }

    @Override
    public String toString() {
        return "offsets " + first + " to " + (end - 1) + " of " + partition.topic() + ", partition "
                + partition.partition() + ",";
    }
}
