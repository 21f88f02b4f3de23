package dev.saccade.ingest;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/** How far the processor and the sinks have read the frames topic, by their committed offsets. */
final class Readers {
    private static final long LISTING_NANOS = Duration.ofSeconds(1).toNanos();

    private final Admin admin;
    private final Topics topics;
    /** A sink counts from when it is first seen running, so one that restarts is waited for and one long gone is not. */
    private final Set<String> groups = new LinkedHashSet<>();

    private long listedAt = System.nanoTime() - LISTING_NANOS;

    /** The group that is furthest behind on a partition, and the next offset that it will read. */
    record Slowest(String group, long offset) {}

    Readers(Admin admin, Topics topics, Set<String> sinkGroups) {
        this.admin = admin;
        this.topics = topics;
        groups.add(topics.processorGroup());
        groups.addAll(sinkGroups);
    }

    synchronized Slowest slowest(int partition) {
        if (System.nanoTime() - listedAt >= LISTING_NANOS) {
            listedAt = System.nanoTime();
            ClusterException.await(
                            admin.listGroups(ListGroupsOptions.forConsumerGroups()
                                            .inGroupStates(Set.of(GroupState.STABLE)))
                                    .valid(),
                            "list the sinks")
                    .stream()
                    .map(GroupListing::groupId)
                    .filter(group -> group.startsWith(topics.sinkGroupPrefix()))
                    .forEach(groups::add);
        }
        TopicPartition frames = new TopicPartition(topics.frames(), partition);
        ListConsumerGroupOffsetsSpec wanted = new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(frames));
        var answers = admin.listConsumerGroupOffsets(
                groups.stream().collect(Collectors.toMap(group -> group, group -> wanted)));
        Slowest slowest = new Slowest("", Long.MAX_VALUE);
        for (String group : groups) {
            OffsetAndMetadata committed = ClusterException.await(
                            answers.partitionsToOffsetAndMetadata(group), "read the offsets of " + group)
                    .get(frames);
            long offset = committed == null ? 0 : committed.offset();
            slowest = offset < slowest.offset() ? new Slowest(group, offset) : slowest;
        }
        return slowest;
    }
}
