package dev.saccade.protocol;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that a service's topics exist, with a partition for each of the frames topic's. It asks the cluster only for
 * what is missing, so an account needs no right to create or alter topics that an administrator has made.
 */
public final class TopicSetup {
    private static final Logger LOG = LoggerFactory.getLogger(TopicSetup.class);

    private final Admin admin;
    private final Topics topics;
    private final TopicLayout layout;

    /** The admin client stays the caller's. */
    public TopicSetup(Admin admin, Topics topics, TopicLayout layout) {
        this.admin = admin;
        this.topics = topics;
        this.layout = layout;
    }

    /** Refuses a frames topic that does not exist, for a service that should not create one from a mistyped name. */
    public TopicSetup requireFrames() {
        if (!existing().contains(topics.frames())) {
            throw new ClusterException("there is no topic " + topics.frames() + ", or this account may not see it");
        }
        return this;
    }

    /** Refuses a prefix whose processors have read another frames topic, since their state and results are of that. */
    public TopicSetup requireOwnGroup() {
        String group = topics.processorGroup();
        ClusterException.await(
                        admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(),
                        "read the offsets of the group " + group)
                .keySet()
                .stream()
                .map(TopicPartition::topic)
                .filter(topic -> !topics.inputs().contains(topic))
                .findAny()
                .ifPresent(other -> {
                    throw new IllegalArgumentException(
                            "the group " + group + " reads " + other + " and not " + topics.frames()
                                    + "; give that as --frames-topic, or give this topic a --prefix of its own");
                });
        return this;
    }

    /** As {@link #requireOwnGroup}, for a service whose account need not have the right to ask. */
    public TopicSetup requireOwnGroupIfVisible() {
        try {
            return requireOwnGroup();
        } catch (ClusterException e) {
            if (e.isCausedBy(AuthorizationException.class)) {
                return this;
            }
            throw e;
        }
    }

    /** Creates what is missing, and returns the names with those marked that the service is to go without. */
    public Topics prepare(TopicNeeds needs) {
        Set<String> existing = existing();
        Set<String> wanted = new TreeSet<>(needs.all());
        if (!existing.contains(topics.frames())) {
            create(Set.of(topics.frames()), layout.partitions()).values().forEach(TopicSetup::fail);
            // The first service's options hold for all of a new application's topics.
            wanted.addAll(TopicNeeds.usual(topics).all());
        }
        int partitions = partitionCount(topics.frames());
        wanted.remove(topics.frames());
        wanted.removeAll(existing);
        Set<String> unused = new HashSet<>(List.of(topics.confidence(), topics.trace()));
        unused.removeAll(needs.all());
        create(wanted, partitions).forEach((name, refusal) -> {
            if (needs.required().contains(name)) {
                fail(refusal);
            } else if (needs.optional().containsKey(name)) {
                LOG.warn("{} without {}: {}", needs.optional().get(name), name, refusal.getMessage());
                unused.add(name);
            }
        });
        Topics used = topics.without(unused);
        matchPartitions(needs.all().stream().filter(used::uses).toList(), partitions);
        return used;
    }

    private static void fail(ClusterException refusal) {
        throw refusal;
    }

    private Set<String> existing() {
        return ClusterException.await(admin.listTopics().names(), "list the topics");
    }

    private int partitionCount(String topic) {
        return TopicMetadata.describe(admin, topic).partitions().size();
    }

    /** Returns the refusals, by topic. */
    private Map<String, ClusterException> create(Set<String> names, int partitions) {
        if (names.isEmpty()) {
            return Map.of();
        }
        int copies = layout.replicationOn(
                ClusterException.await(admin.describeCluster().nodes(), "count the brokers")
                        .size());
        Map<String, ClusterException> refusals = new TreeMap<>();
        Set<String> left = names;
        for (TopicLayout.Allowance allowance : TopicLayout.Allowance.values()) {
            refusals.keySet().removeAll(left);
            refusals.putAll(tryToCreate(left, partitions, copies, allowance));
            if (allowance != TopicLayout.Allowance.ALL && !refusals.keySet().containsAll(left)) {
                LOG.info(
                        "the cluster refuses Saccade's usual topic settings, so the new topics have {}",
                        allowance == TopicLayout.Allowance.LIMITED
                                ? "those for a managed cluster"
                                : "its own segment.bytes and min.insync.replicas");
            }
            left = refusals.entrySet().stream()
                    .filter(refusal -> isAboutSettings(refusal.getValue()))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            if (left.isEmpty()) {
                break;
            }
        }
        return refusals;
    }

    /** Hosted services differ in the error with which they refuse a setting. */
    private static boolean isAboutSettings(ClusterException refusal) {
        // By the exact class, since Kafka's errors of authorisation extend InvalidConfigurationException.
        return ClusterException.chain(refusal)
                .map(Object::getClass)
                .anyMatch(Set.of(
                        PolicyViolationException.class,
                        InvalidConfigurationException.class,
                        InvalidRequestException.class)::contains);
    }

    private Map<String, ClusterException> tryToCreate(
            Set<String> names, int partitions, int copies, TopicLayout.Allowance allowance) {
        List<NewTopic> wanted = names.stream()
                .map(name -> new NewTopic(name, partitions, (short) copies)
                        .configs(layout.settings(name, topics, copies, allowance)))
                .toList();
        Map<String, ClusterException> refusals = new TreeMap<>();
        admin.createTopics(wanted).values().forEach((name, created) -> {
            try {
                ClusterException.await(created, "find or create the topic " + name);
            } catch (ClusterException e) {
                if (isAboutSettings(e)) {
                    refusals.put(
                            name,
                            e.withAdvice("--replication, --topic-segment-mb, --max-record-mb and the retention"
                                    + " options change the settings that are asked for"));
                } else if (!e.isCausedBy(TopicExistsException.class)) {
                    refusals.put(name, e);
                }
            }
        });
        return refusals;
    }

    /** Outputs and hints go to the partition of their frame. Further partitions stay empty, and do no harm. */
    private void matchPartitions(List<String> names, int framePartitions) {
        for (String name : names) {
            if (!name.equals(topics.status()) && !name.equals(topics.changelog())) {
                growTo(name, framePartitions);
            }
        }
        if (names.contains(topics.changelog())) {
            // Kafka Streams has a task for each partition of its largest input, and wants exactly as many here.
            int tasks = names.contains(topics.hints())
                    ? Math.max(framePartitions, partitionCount(topics.hints()))
                    : framePartitions;
            int found = growTo(topics.changelog(), tasks);
            if (found > tasks) {
                throw new ClusterException(
                        topics.changelog() + " has " + found + " partitions, but needs exactly " + tasks);
            }
        }
    }

    /** Returns the number of partitions that the topic had. */
    private int growTo(String name, int partitions) {
        int found = partitionCount(name);
        if (found < partitions) {
            try {
                ClusterException.await(
                        admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions)))
                                .all(),
                        "add partitions to " + name + ", which has " + found + " and needs " + partitions);
            } catch (ClusterException e) {
                // Another service has just done it.
                if (!e.isCausedBy(InvalidPartitionsException.class)) {
                    throw e;
                }
            }
        }
        return found;
    }
}
