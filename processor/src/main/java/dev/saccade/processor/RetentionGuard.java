package dev.saccade.processor;

import org.apache.kafka.common.TopicPartition;

/**
 * Keeps Kafka from deleting a result whose timestamp is older than its topic's retention. A partition that holds
 * records is safe, since each transaction ends with a marker that has the present time. An empty one is not: a check of
 * retention may come between its first records and their marker.
 */
@FunctionalInterface
interface RetentionGuard {
    /** Whether a record that is older than its topic's retention may keep its timestamp. May wait for the cluster. */
    boolean protects(TopicPartition partition, long ageMs);
}
