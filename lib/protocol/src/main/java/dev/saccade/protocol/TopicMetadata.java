package dev.saccade.protocol;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks the cluster about a topic. Each method throws {@link ClusterException}. */
public final class TopicMetadata {
    private TopicMetadata() {}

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
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            }
        }
    }

    /** All of a topic's partitions. */
    public static List<TopicPartition> partitions(Admin admin, String topic) {
        return describe(admin, topic).partitions().stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    /** A topic's settings whose values are whole numbers, by name; none if this account may not read them. */
    public static Map<String, Long> numericSettings(Admin admin, String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Config config = ClusterException.await(
                    Objects.requireNonNull(
                            admin.describeConfigs(List.of(resource)).values().get(resource)),
                    "read the settings of " + topic);
            return config.entries().stream()
                    .filter(entry -> String.valueOf(entry.value()).matches("-?\\d{1,19}"))
                    .collect(Collectors.toMap(ConfigEntry::name, entry -> Long.valueOf(entry.value())));
        } catch (ClusterException e) {
            if (e.isCausedBy(AuthorizationException.class)) {
                return Map.of();
            }
            throw e;
        }
    }
}
