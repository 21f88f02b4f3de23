package dev.saccade.protocol;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the topics that Saccade creates.
 *
 * @param retentionBytes for each partition
 * @param replication null for three copies, or one on each broker if there are fewer
 * @param maxRecordBytes null for the most that Saccade can use, or less if the cluster refuses that
 */
public record TopicLayout(
        int partitions,
        Duration retention,
        long retentionBytes,
        @Nullable Integer replication,
        int segmentBytes,
        @Nullable Integer maxRecordBytes) {
    /** Retention works on whole segments, so they are as small as Confluent Cloud is reported to allow. */
    public static final int DEFAULT_SEGMENT_BYTES = 50 << 20;
    /** With this many copies, a cluster loses nothing and keeps working while one broker is down. */
    public static final int DEFAULT_REPLICATION = 3;

    /** The largest record that Amazon MSK Serverless allows, and that Confluent Cloud is reported to. */
    private static final int MANAGED_MAX_RECORD_BYTES = 8 << 20;

    private static final Duration STATE_RETENTION = Duration.ofDays(7);
    private static final Duration NEVER = Duration.ofDays(36_500);

    /** How much a cluster lets its users set, from the most to the least. */
    public enum Allowance {
        /** Every setting, as in Apache Kafka. */
        ALL,
        /** Smaller records, and no tuning of compaction, as on Confluent Cloud. */
        LIMITED,
        /** Nor the size of segments or the copies in sync, as on Amazon MSK Serverless and Express. */
        MINIMAL
    }

    /** Refuses a layout that could not hold frames until they are read. */
    public TopicLayout {
        if (partitions < 1 || partitions > 10_000) {
            throw new IllegalArgumentException("--partitions must be 1 to 10000, not " + partitions);
        } else if (retention.toMinutes() < 1 || retentionBytes < Math.max(64 << 20, segmentBytes)) {
            throw new IllegalArgumentException(
                    "--retention must be at least a minute, and --retention-mb at least 64 and --topic-segment-mb");
        } else if (maxRecordBytes != null && maxRecordBytes > segmentBytes) {
            throw new IllegalArgumentException("--max-record-mb must not be over --topic-segment-mb");
        }
    }

    /** A layout with the usual replication and sizes. */
    public TopicLayout(int partitions, Duration retention, long retentionBytes) {
        this(partitions, retention, retentionBytes, null, DEFAULT_SEGMENT_BYTES, null);
    }

    /** This layout, with records that are deleted only for want of room. */
    public TopicLayout withoutTimeLimit() {
        return new TopicLayout(partitions, NEVER, retentionBytes, replication, segmentBytes, maxRecordBytes);
    }

    /** The number of copies on a cluster of so many brokers. */
    public int replicationOn(int brokers) {
        return Objects.requireNonNullElse(replication, Math.min(DEFAULT_REPLICATION, brokers));
    }

    /** One topic's settings, in the order of their names. */
    public Map<String, String> settings(String name, Topics topics, int copies, Allowance allowance) {
        Map<String, Object> settings = new HashMap<>();
        int usualRecordBytes =
                Math.min(segmentBytes, allowance == Allowance.ALL ? Topics.MAX_RECORD_BYTES : MANAGED_MAX_RECORD_BYTES);
        settings.put(
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Objects.requireNonNullElse(maxRecordBytes, usualRecordBytes));
        if (allowance != Allowance.MINIMAL) {
            settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, segmentBytes);
            if (copies >= DEFAULT_REPLICATION) {
                settings.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, 2);
            }
        }
        if (name.equals(topics.classes())) {
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        } else if (name.equals(topics.changelog())) {
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, "compact,delete");
            settings.put(TopicConfig.RETENTION_MS_CONFIG, STATE_RETENTION.toMillis());
            if (allowance == Allowance.ALL) {
                settings.put(TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0.1");
            }
        } else {
            settings.put(TopicConfig.RETENTION_MS_CONFIG, retention.toMillis());
            settings.put(TopicConfig.RETENTION_BYTES_CONFIG, retentionBytes);
        }
        if (!topics.without(Set.of()).outputs().contains(name)) {
            // The broker's clock: a client's may be hours off, which would get records refused or deleted.
            settings.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        }
        Map<String, String> sorted = new TreeMap<>();
        settings.forEach((setting, value) -> sorted.put(setting, value.toString()));
        return sorted;
    }
}
