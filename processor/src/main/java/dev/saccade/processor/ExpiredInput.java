package dev.saccade.processor;

import dev.saccade.protocol.ExpiredOffsets;
import dev.saccade.protocol.Losses;
import dev.saccade.protocol.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports the frames and hints that retention deleted before any processor read them. Any stream thread may use it. */
final class ExpiredInput {
    private static final Logger LOG = LoggerFactory.getLogger(ExpiredInput.class);

    private final Topics topics;
    private final Losses losses;
    /** Nothing is committed past a gap until a record after it is, so a rebalance may find the same gap again. */
    private final Map<TopicPartition, Long> reportedUpTo = new HashMap<>();

    ExpiredInput(Topics topics, Losses losses) {
        this.topics = topics;
        this.losses = losses;
    }

    /** Moves a consumer past what it can no longer read, and reports that. */
    void skip(Consumer<?, ?> consumer, OffsetOutOfRangeException error) {
        ExpiredOffsets.skip(consumer, error).forEach(this::report);
    }

    /**
     * Reports what is gone from partitions on which the processors have no committed offset. If a partition has results,
     * it was read before and the broker has since forgotten how far, so nothing can be said of it.
     */
    void checkUnread(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        consumer.beginningOffsets(partitions).forEach((partition, start) -> {
            TopicPartition results = new TopicPartition(topics.timings(), partition.partition());
            if (start > 0 && consumer.endOffsets(List.of(results)).getOrDefault(results, 0L) == 0) {
                report(new ExpiredOffsets(partition, 0, start));
            }
        });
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
