package dev.saccade.processor;

import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Topics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the frames and hints that retention deleted before any processor read them. Any stream thread may use it. */
final class ExpiredInput {
    private static final Logger LOG = LoggerFactory.getLogger(ExpiredInput.class);

    private static final byte[] PLACEHOLDER_VALUE = new byte[0];

    private final Topics topics;
    private final Losses losses;
    /** A rebalance before the next commit finds the same gap again. */
    private final Map<TopicPartition, Long> reportedUpTo = new HashMap<>();

    ExpiredInput(Topics topics, Losses losses) {
        this.topics = topics;
        this.losses = losses;
    }

    /** Moves a consumer past what it can no longer read, and reports and returns that. */
    List<ExpiredOffsets> skip(Consumer<?, ?> consumer, OffsetOutOfRangeException error) {
        List<ExpiredOffsets> gaps = ExpiredOffsets.skip(consumer, error);
        gaps.forEach(this::report);
        return gaps;
    }

    /**
     * Reports and returns what is gone from partitions on which the processors have no committed offset. If a partition
     * has results, it was read before and the broker has since forgotten how far, so nothing can be said of it.
     */
    List<ExpiredOffsets> checkUnread(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        List<ExpiredOffsets> gaps = new ArrayList<>();
        consumer.beginningOffsets(partitions).forEach((partition, start) -> {
            TopicPartition results = new TopicPartition(topics.timings(), partition.partition());
            // What someone else's topic held before the application began was never its to segment.
            if (start > 0
                    && topics.ownsFrames()
                    && consumer.endOffsets(List.of(results)).getOrDefault(results, 0L) == 0) {
                gaps.add(new ExpiredOffsets(partition, 0, start));
            }
        });
        gaps.forEach(this::report);
        return gaps;
    }

    /**
     * A record that stands in for a gap's last one. Kafka Streams commits an offset only after it has processed a
     * record, so without this a gap that no record follows would be reported again at every start.
     */
    static ConsumerRecord<byte[], byte[]> placeholder(ExpiredOffsets gap) {
        return new ConsumerRecord<>(
                gap.partition().topic(), gap.partition().partition(), gap.end() - 1, new byte[0], PLACEHOLDER_VALUE);
    }

    /**
     * Whether a value is a {@link #placeholder}'s. No record from a topic can be, since the array itself is compared.
     */
    @SuppressWarnings({"ArrayEquals", "ReferenceEquality"})
    static boolean isPlaceholder(byte @Nullable [] value) {
        return value == PLACEHOLDER_VALUE;
    }

    private synchronized void report(ExpiredOffsets gap) {
        TopicPartition partition = gap.partition();
        long first = Math.max(gap.first(), reportedUpTo.getOrDefault(partition, 0L));
        if (first >= gap.end()) {
            return;
        }
        reportedUpTo.put(partition, gap.end());
        if (partition.topic().equals(topics.frames())) {
            losses.expired(
                    gap.end() - first,
                    "retention deleted " + new ExpiredOffsets(partition, first, gap.end())
                            + " before they were segmented");
        } else {
            LOG.warn(
                    "retention deleted {} hints from {}, partition {}, before they were applied",
                    gap.end() - first,
                    partition.topic(),
                    partition.partition());
        }
    }
}
