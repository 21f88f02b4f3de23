package dev.saccade.cli.broker;

import static java.util.Map.entry;

import dev.saccade.cli.options.Addresses;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The embedded broker's properties: every departure from Kafka's defaults, with its reason. */
final class BrokerSettings {
    static final int NODE_ID = 1;

    /**
     * For data that outlives the process. Kafka relies on other nodes' copies and leaves writing to the operating
     * system, so on one node a power cut could keep a frame's offset and lose its result. This has each write reach the
     * disk before it is acknowledged.
     */
    static final Map<String, String> DURABLE = Map.of("log.flush.interval.messages", "1");

    /** For a {@link PrivateBroker}, whose folder must stay within its {@link DiskQuota} however long it runs. */
    static final Map<String, String> PRIVATE = Map.ofEntries(
            // Nobody reads its metrics, and registering them with JMX is slow.
            entry("metrics.jmx.exclude", ".*"),
            entry("metric.reporters", ""),
            // With Kafka's delay, a minute of video would lie on the disk beyond the retention. A fetch that is still
            // reading a deleted segment fails and is repeated. A flush that did so would stop the broker, so flushes
            // and deletions share one thread.
            entry("log.retention.check.interval.ms", "200"),
            entry("log.segment.delete.delay.ms", "50"),
            entry("background.threads", "1"),
            // Each transaction leaves a marker in the compacted topics, which Kafka keeps for a day: 80 MB in each.
            entry("log.cleaner.delete.retention.ms", "60000"),
            entry("offsets.topic.segment.bytes", String.valueOf(1 << 20)),
            entry("transaction.state.log.segment.bytes", String.valueOf(1 << 20)),
            // A pass of the cleaner takes 80,000 keys with this, and there are a few for each camera.
            entry("log.cleaner.dedupe.buffer.size", String.valueOf(2 << 20)),
            // An idle controller would add two records a second to its log, for the sake of monitoring.
            entry("metadata.max.idle.interval.ms", "0"),
            // Each open segment has two indexes of this size, which not every file system keeps sparse.
            entry("log.index.size.max.bytes", String.valueOf(256 << 10)));

    private BrokerSettings() {}

    /** For the controller alone, which keeps the cluster's metadata. */
    static Map<String, String> controller(Path data, int controllerPort) {
        String address = Addresses.LOOPBACK + ":" + controllerPort;
        return new HashMap<>(Map.of(
                "process.roles",
                "controller",
                "node.id",
                String.valueOf(NODE_ID),
                "log.dirs",
                data.toAbsolutePath().toString(),
                "listeners",
                "CONTROLLER://" + address,
                "listener.security.protocol.map",
                "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                NODE_ID + "@" + address));
    }

    /** For the controller and the broker together. */
    static Map<String, String> combined(Path data, int port, int controllerPort) {
        Map<String, String> settings = controller(data, controllerPort);
        String client = "CLIENT://" + Addresses.LOOPBACK + ":" + port;
        settings.put("process.roles", "broker,controller");
        settings.put("listeners", client + "," + settings.get("listeners"));
        settings.put("advertised.listeners", client);
        settings.put("inter.broker.listener.name", "CLIENT");
        // A topic made by a stray client would have no bound on its size.
        settings.put("auto.create.topics.enable", "false");

        // A running broker must never be fenced (see EmbeddedBroker): not after the process was paused or the machine
        // slept, and not on the way down, where a controlled shutdown would do so. No other node could take over
        // anyway.
        settings.put("broker.session.timeout.ms", String.valueOf(Integer.MAX_VALUE));
        settings.put("controlled.shutdown.enable", "false");
        // Start-up waits for several heartbeats.
        settings.put("broker.heartbeat.interval.ms", "250");

        // With the defaults, which expect three nodes, exactly-once hangs and says nothing.
        putAll(
                settings,
                1,
                "offsets.topic.replication.factor",
                "offsets.topic.num.partitions",
                "transaction.state.log.replication.factor",
                "transaction.state.log.min.isr",
                "transaction.state.log.num.partitions",
                "share.coordinator.state.topic.replication.factor",
                "share.coordinator.state.topic.min.isr");
        // After Kafka's seven days, a processor that had been stopped would segment all that is retained a second time.
        putAll(settings, Duration.ofDays(3650).toMinutes(), "offsets.retention.minutes");

        // The coordinators stamp their records by Time.SYSTEM, which is ahead of WallTime once that has been set back.
        putAll(settings, Long.MAX_VALUE, "log.message.timestamp.after.max.ms");

        // Waits that gather work from many clients only add latency here.
        putAll(
                settings,
                0,
                "group.initial.rebalance.delay.ms",
                "group.coordinator.append.linger.ms",
                "controller.quorum.append.linger.ms");
        // A transaction often finds the one before it still being closed, and tries again after this time.
        putAll(settings, 1, "add.partitions.to.txn.retry.backoff.ms");
        // These say only how often the broker looks for work. Frames and state come at megabytes a second, and a dead
        // processor's transaction holds up every reader. The delay before a deleted segment's file is closed stays at
        // Kafka's minute, because it is all that protects a read in progress.
        putAll(
                settings,
                2000,
                "log.retention.check.interval.ms",
                "log.initial.task.delay.ms",
                "log.cleaner.backoff.ms",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms");

        // Less memory and disk. A pass of the cleaner that finds more keys than its buffer holds leaves the rest to the
        // next.
        putAll(
                settings,
                8 << 20,
                "offsets.topic.segment.bytes",
                "transaction.state.log.segment.bytes",
                "log.cleaner.dedupe.buffer.size");
        putAll(settings, 2, "num.network.threads", "num.io.threads", "background.threads");
        return settings;
    }

    private static void putAll(Map<String, String> settings, long value, String... names) {
        List.of(names).forEach(name -> settings.put(name, String.valueOf(value)));
    }
}
