package dev.saccade.protocol;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * How the topics that Saccade creates are laid out. Topics that exist are left as they are.
 *
 * @param retentionBytes for each partition
 */
public record TopicLayout(int partitions, Duration retention, long retentionBytes) {
    /** Retention works on whole segments, so they are as small as the largest record allows. */
    public static final int SEGMENT_BYTES = 32 << 20;

    /** Refuses a layout that could not hold frames until they are read. */
    public TopicLayout {
        if (partitions < 1 || partitions > 10_000) {
            throw new IllegalArgumentException("--partitions must be 1 to 10000, not " + partitions);
        }
        if (retention.toMinutes() < 1 || retentionBytes < 2L * SEGMENT_BYTES) {
            throw new IllegalArgumentException("--retention must be at least a minute, and --retention-mb at least 64");
        }
    }

    /** Creates the topics that are missing, with as many partitions as the frames topic has. */
    public void create(Admin admin, Topics topics) {
        create(admin, List.of(topic(topics.frames(), partitions, topics)));
        int count = describe(admin, topics.frames()).partitions().size();
        List<String> names = new ArrayList<>(topics.streams());
        names.add(topics.classes());
        create(admin, names.stream().map(name -> topic(name, count, topics)).toList());
        for (String name : names) {
            int found = describe(admin, name).partitions().size();
            if (found != count) {
                throw new ClusterException(name + " has " + found + " partitions and " + topics.frames() + " has "
                        + count + "; all of Saccade's topics need the same number");
            }
        }
    }

    private NewTopic topic(String name, int count, Topics topics) {
        Map<String, String> settings = new HashMap<>();
        settings.put(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(SEGMENT_BYTES));
        settings.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Topics.MAX_RECORD_BYTES));
        if (name.equals(topics.classes())) {
            settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        } else {
            settings.put(TopicConfig.RETENTION_MS_CONFIG, String.valueOf(retention.toMillis()));
            settings.put(TopicConfig.RETENTION_BYTES_CONFIG, String.valueOf(retentionBytes));
        }
        if (name.equals(topics.frames())) {
            // The broker's clock: a camera's may be hours off, which would get its frames refused or deleted.
            settings.put(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        }
        return new NewTopic(name, Optional.of(count), Optional.empty()).configs(settings);
    }

    /** Asks only for what is missing, so that a client with no right to create topics can use those that exist. */
    private static void create(Admin admin, List<NewTopic> wanted) {
        Set<String> present = ClusterException.await(admin.listTopics().names(), "list the topics");
        admin.createTopics(wanted.stream()
                        .filter(topic -> !present.contains(topic.name()))
                        .toList())
                .values()
                .forEach((name, created) -> {
                    try {
                        ClusterException.await(created, "create the topic " + name);
                    } catch (ClusterException e) {
                        if (!e.isCausedBy(TopicExistsException.class)) {
                            throw e;
                        }
                    }
                });
    }

    /** Describes a topic, allowing a new one five seconds to reach every broker's metadata. */
    public static TopicDescription describe(Admin admin, String topic) {
        for (int attempt = 0; ; attempt++) {
            try {
                return ClusterException.await(
                        Objects.requireNonNull(admin.describeTopics(List.of(topic))
                                .topicNameValues()
                                .get(topic)),
                        "find the topic " + topic);
            } catch (ClusterException e) {
                if (attempt == 100 || !e.isCausedBy(UnknownTopicOrPartitionException.class)) {
                    throw e;
                }
                java.util.concurrent.locks.LockSupport.parkNanos(
                        Duration.ofMillis(50).toNanos());
            }
        }
    }

    /** All of a topic's partitions. */
    public static List<TopicPartition> partitions(Admin admin, String topic) {
        return describe(admin, topic).partitions().stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    /** One of a topic's settings whose value is a number. */
    public static long setting(Admin admin, String topic, String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Config config = ClusterException.await(
                Objects.requireNonNull(
                        admin.describeConfigs(List.of(resource)).values().get(resource)),
                "read the settings of " + topic);
        return Long.parseLong(config.get(name).value());
    }
}
