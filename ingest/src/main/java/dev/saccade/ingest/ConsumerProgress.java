package dev.saccade.ingest;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How far the processor and the sinks have read the frames topic, by their committed offsets. */
final class ConsumerProgress {
    private static final Logger LOG = LoggerFactory.getLogger(ConsumerProgress.class);
    private static final long LISTING_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final Admin admin;
    private final Offsets offsets;
    private final Topics topics;
    /**
     * A sink counts from when it is first seen running, so one that restarts is waited for and one long gone is not.
     */
    private final Set<String> groups = new LinkedHashSet<>();

    private final Set<String> hidden = new HashSet<>();
    private Set<String> running = Set.of();
    private long listedNanos = System.nanoTime() - LISTING_INTERVAL_NANOS;

    /**
     * Where the readers of one partition are.
     *
     * @param slowestGroup the group that is furthest behind
     * @param nextOffset the next offset that this group will read
     * @param startOffset the oldest offset that retention has left
     * @param running whether all the groups had members a moment ago
     */
    record Position(String slowestGroup, long nextOffset, long startOffset, boolean running) {}

    ConsumerProgress(Admin admin, Topics topics, Set<String> sinkGroups) {
        this.admin = admin;
        this.topics = topics;
        offsets = new Offsets(admin);
        groups.add(topics.processorGroup());
        groups.addAll(sinkGroups);
    }

    synchronized Position position(int partition) {
        listGroups();
        TopicPartition frames = new TopicPartition(topics.frames(), partition);
        // Asked first, so that a frame which is read and then deleted meanwhile is not taken for lost.
        long start = offsets.starts(List.of(frames)).getOrDefault(frames, 0L);
        boolean allRunning = running.containsAll(groups);
        Position slowest = new Position("", Long.MAX_VALUE, start, allRunning);
        for (String group : groups) {
            long next = nextOffset(group, frames);
            slowest = next < slowest.nextOffset() ? new Position(group, next, start, allRunning) : slowest;
        }
        return slowest;
    }

    /** A group that this account may not see cannot be waited for, and counts as having read everything. */
    private long nextOffset(String group, TopicPartition frames) {
        try {
            return hidden.contains(group)
                    ? Long.MAX_VALUE
                    : offsets.committed(group, List.of(frames)).getOrDefault(frames, 0L);
        } catch (ClusterException e) {
            if (!e.isCausedBy(AuthorizationException.class)) {
                throw e;
            }
            hidden.add(group);
            LOG.warn(
                    "this account may not describe the group {}, so a recording is sent without waiting for it,"
                            + " and must fit in the topic's retention",
                    group);
            return Long.MAX_VALUE;
        }
    }

    private void listGroups() {
        if (System.nanoTime() - listedNanos < LISTING_INTERVAL_NANOS) {
            return;
        }
        listedNanos = System.nanoTime();
        ListGroupsOptions stable = ListGroupsOptions.forConsumerGroups().inGroupStates(Set.of(GroupState.STABLE));
        running = ClusterException.await(admin.listGroups(stable).valid(), "list the sinks").stream()
                .map(GroupListing::groupId)
                .collect(Collectors.toSet());
        running.stream()
                .filter(group -> group.startsWith(topics.sinkGroupPrefix()))
                .forEach(groups::add);
    }
}
