package dev.saccade.ingest;

import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Offsets;
import dev.saccade.protocol.Topics;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/** How far the processor and the sinks have read the frames topic, by their committed offsets. */
final class ConsumerProgress {
    private static final long LISTING_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final Admin admin;
    private final Offsets offsets;
    private final Topics topics;
    /**
     * A sink counts from when it is first seen running, so one that restarts is waited for and one long gone is not.
     */
    private final Set<String> groups = new LinkedHashSet<>();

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
            long next = offsets.committed(group, List.of(frames)).getOrDefault(frames, 0L);
            slowest = next < slowest.nextOffset() ? new Position(group, next, start, allRunning) : slowest;
        }
        return slowest;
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
