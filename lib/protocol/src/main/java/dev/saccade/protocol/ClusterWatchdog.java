package dev.saccade.protocol;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why a service is waiting, since Kafka's clients retry without a word: the broker does not answer, or a
 * transaction that stays open keeps readers from going on. It checks on a thread of its own.
 */
public final class ClusterWatchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterWatchdog.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(3);
    /** Twice the time after which the broker aborts a dead processor's transaction by itself. */
    private static final Duration BLOCKED_AFTER = Duration.ofSeconds(60);

    private final Admin admin;
    private final String bootstrap;
    private final List<String> topics;
    private final Map<TopicPartition, OpenTransaction> openTransactions = new HashMap<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "saccade-watchdog");
        thread.setDaemon(true);
        return thread;
    });
    private volatile boolean reachable = true;

    private record OpenTransaction(long offset, long sinceNanos, boolean logged) {}

    /**
     * Starts checking. The admin client stays the caller's.
     *
     * @param topics those on which an open transaction would hold this service up
     */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    public ClusterWatchdog(Admin admin, String bootstrap, List<String> topics) {
        this.admin = admin;
        this.bootstrap = bootstrap;
        this.topics = topics;
        timer.scheduleWithFixedDelay(this::check, PERIOD.toMillis(), PERIOD.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Starts checking the topics that a processor reads and writes. */
    public static ClusterWatchdog ofProcessor(Admin admin, Connection connection, Topics topics) {
        List<String> all = new ArrayList<>(topics.outputs());
        all.addAll(topics.inputs());
        all.add(topics.changelog());
        return new ClusterWatchdog(admin, connection.bootstrap(), all);
    }

    private void check() {
        // Asked twice, because one request also times out when it was this process that stood still.
        boolean answers = IntStream.range(0, 2).anyMatch(attempt -> answers(admin, ANSWER_TIMEOUT));
        if (answers && !reachable) {
            LOG.info("the broker at {} answers again", bootstrap);
        } else if (!answers && reachable) {
            LOG.warn("the broker at {} does not answer; waiting for it", bootstrap);
        }
        reachable = answers;
        try {
            if (answers) {
                blockedPartitions(System.nanoTime())
                        .forEach(partition -> LOG.warn(
                                "a transaction has been open on {}, partition {}, for over {} s, and nothing after it can be read."
                                        + " Restarting `saccade broker` frees it; on another cluster, run"
                                        + " `kafka-transactions.sh --bootstrap-server {} find-hanging --topic {} --partition {}`",
                                partition.topic(),
                                partition.partition(),
                                BLOCKED_AFTER.toSeconds(),
                                bootstrap,
                                partition.topic(),
                                partition.partition()));
            } else {
                // The broker cannot end a transaction while it is away, so that time does not count.
                openTransactions.clear();
            }
        } catch (ClusterException e) {
            LOG.debug("could not look for open transactions", e);
        }
    }

    /** Whether the cluster answers a request within this time. */
    public static boolean answers(Admin admin, Duration timeout) {
        try {
            ClusterException.await(
                    admin.describeCluster(new DescribeClusterOptions().timeoutMs((int) timeout.toMillis()))
                            .clusterId(),
                    "reach the cluster");
            return true;
        } catch (ClusterException e) {
            return false;
        }
    }

    /** The partitions on which one transaction has now been open for too long. Each transaction is returned once. */
    public synchronized List<TopicPartition> blockedPartitions(long nowNanos) {
        Set<String> existing = ClusterException.await(admin.listTopics().names(), "list the topics");
        Set<TopicPartition> partitions = topics.stream()
                .filter(existing::contains)
                .flatMap(topic -> TopicMetadata.partitions(admin, topic).stream())
                .collect(Collectors.toSet());
        Offsets offsets = new Offsets(admin);
        Map<TopicPartition, Long> ends = offsets.ends(partitions);
        offsets.lastStable(partitions).forEach((partition, stable) -> {
            OpenTransaction known = openTransactions.get(partition);
            if (stable >= ends.getOrDefault(partition, 0L)) {
                openTransactions.remove(partition);
            } else if (known == null || known.offset() != stable) {
                openTransactions.put(partition, new OpenTransaction(stable, nowNanos, false));
            }
        });
        List<TopicPartition> blocked = openTransactions.entrySet().stream()
                .filter(open ->
                        !open.getValue().logged() && nowNanos - open.getValue().sinceNanos() > BLOCKED_AFTER.toNanos())
                .map(Map.Entry::getKey)
                .toList();
        blocked.forEach(partition -> openTransactions.computeIfPresent(
                partition, (same, open) -> new OpenTransaction(open.offset(), open.sinceNanos(), true)));
        return blocked;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
