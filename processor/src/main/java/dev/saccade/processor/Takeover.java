package dev.saccade.processor;

import dev.saccade.protocol.ClusterException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.FenceProducersOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a processor that was killed from holding up the others. If the cluster refuses a step, they only wait longer. */
final class Takeover {
    private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);
    /** A processor's transaction is open for milliseconds, and a dead one's for about a session when the group notices. */
    private static final Duration ABANDONED_AFTER =
            StreamsSettings.SESSION_TIMEOUT.multipliedBy(2).dividedBy(3);
    /** A stream thread waits for these requests. */
    private static final int REQUEST_TIMEOUT_MS = 2000;

    private final Admin admin;
    private final String group;
    /** Kafka Streams names a thread's transactions after its group, its process's UUID and its number. */
    private final Pattern transactionalIds;

    /** The admin client stays the caller's. */
    Takeover(Admin admin, String group) {
        this.admin = admin;
        this.group = group;
        transactionalIds = Pattern.compile(Pattern.quote(group) + "-[0-9a-f-]{36}-\\d+");
    }

    /**
     * Waits until this process is a session old, if it is to join other processors as a new member. Joining starts a
     * rebalance, in which nobody commits until every member has answered or expired. One that this process was started
     * to replace has expired by then.
     *
     * @param age how long this process has been running
     */
    void awaitExpiryOfKilled(String identity, Duration age) {
        long untilNanos =
                System.nanoTime() + StreamsSettings.SESSION_TIMEOUT.minus(age).toNanos();
        if (untilNanos - System.nanoTime() > 0 && isNewAmongOthers(identity)) {
            while (untilNanos - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(untilNanos - System.nanoTime());
            }
        }
    }

    private boolean isNewAmongOthers(String identity) {
        try {
            Collection<MemberDescription> members = ClusterException.await(
                            Objects.requireNonNull(admin.describeConsumerGroups(List.of(group))
                                    .describedGroups()
                                    .get(group)),
                            "describe the group " + group)
                    .members();
            return !members.isEmpty()
                    && members.stream()
                            .noneMatch(member ->
                                    member.groupInstanceId().orElse("").startsWith(identity));
        } catch (ClusterException e) {
            LOG.debug("the group is new, or hidden", e);
            return false;
        }
    }

    /**
     * Aborts the transactions of processors that died during a commit. Until those end, the thread that takes over a
     * partition cannot learn its offset, and serves none of its other partitions either. A processor that was only slow
     * goes on from its last commit.
     */
    void abortAbandonedTransactions() {
        try {
            List<String> abandoned = ClusterException.await(
                            admin.listTransactions(new ListTransactionsOptions()
                                            .filterStates(List.of(TransactionState.ONGOING))
                                            .filterOnDuration(ABANDONED_AFTER.toMillis())
                                            .timeoutMs(REQUEST_TIMEOUT_MS))
                                    .all(),
                            "list the open transactions")
                    .stream()
                    .map(TransactionListing::transactionalId)
                    .filter(transactionalIds.asMatchPredicate())
                    .toList();
            if (!abandoned.isEmpty()) {
                ClusterException.await(
                        admin.fenceProducers(abandoned, new FenceProducersOptions().timeoutMs(REQUEST_TIMEOUT_MS))
                                .all(),
                        "abort the transactions " + abandoned);
                LOG.info("aborted the unfinished commits of {}, whose frames are segmented again", abandoned);
            }
        } catch (ClusterException e) {
            LOG.debug("open transactions are left to time out", e);
        }
    }
}
