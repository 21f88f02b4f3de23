package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.ClusterException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real one-node Kafka cluster in this process, on loopback. */
final class EmbeddedBroker implements AutoCloseable {
    private final KafkaRaftServer server;
    private final int port;

    /**
     * Starts the broker, and formats its folder if that is new.
     *
     * @param port 0 for any that is free
     * @param overrides broker properties; the clients' listener is named CLIENT
     */
    EmbeddedBroker(Path data, int port, Map<String, String> overrides) {
        this.port = Addresses.free(port);
        Map<String, String> settings = settings(data, this.port, Addresses.free(0));
        settings.putAll(overrides);
        try {
            format(data);
            server = new KafkaRaftServer(new KafkaConfig(settings), Time.SYSTEM);
            server.startup();
        } catch (Exception e) {
            throw new ClusterException("the embedded broker did not start in " + data, e);
        }
    }

    private static Map<String, String> settings(Path data, int port, int controllerPort) {
        String client = "CLIENT://" + Addresses.LOOPBACK + ":" + port;
        String controller = Addresses.LOOPBACK + ":" + controllerPort;
        Map<String, String> settings = new HashMap<>(Map.of(
                "process.roles", "broker,controller",
                "node.id", "1",
                "log.dirs", data.toAbsolutePath().toString(),
                "listeners", client + ",CONTROLLER://" + controller,
                "advertised.listeners", client,
                "listener.security.protocol.map", "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
                "inter.broker.listener.name", "CLIENT",
                "controller.listener.names", "CONTROLLER",
                "controller.quorum.voters", "1@" + controller,
                // A topic made by a stray client would have no bound on its size.
                "auto.create.topics.enable", "false"));
        // With the defaults, which expect three nodes, exactly-once hangs and says nothing.
        List.of(
                        "offsets.topic.replication.factor",
                        "offsets.topic.num.partitions",
                        "transaction.state.log.replication.factor",
                        "transaction.state.log.min.isr",
                        "transaction.state.log.num.partitions",
                        "share.coordinator.state.topic.replication.factor",
                        "share.coordinator.state.topic.min.isr")
                .forEach(name -> settings.put(name, "1"));
        // Waits that gather work from many clients only add latency here.
        List.of("group.initial.rebalance.delay.ms", "group.coordinator.append.linger.ms")
                .forEach(name -> settings.put(name, "0"));
        // Frames and state come at megabytes a second, so what has expired is removed within seconds.
        List.of(
                        "log.retention.check.interval.ms",
                        "log.initial.task.delay.ms",
                        "log.cleaner.backoff.ms",
                        "log.segment.delete.delay.ms",
                        "transaction.abort.timed.out.transaction.cleanup.interval.ms")
                .forEach(name -> settings.put(name, "2000"));
        List.of("offsets.topic.segment.bytes", "transaction.state.log.segment.bytes", "log.cleaner.dedupe.buffer.size")
                .forEach(name -> settings.put(name, String.valueOf(8 << 20)));
        List.of("num.network.threads", "num.io.threads", "background.threads").forEach(name -> settings.put(name, "2"));
        settings.put("add.partitions.to.txn.retry.backoff.ms", "1");
        settings.put("broker.heartbeat.interval.ms", "250");
        settings.put("controlled.shutdown.enable", "false");
        return settings;
    }

    private static void format(Path data) throws Exception {
        if (Files.exists(data.resolve("meta.properties"))) {
            return;
        }
        try (Stream<Path> entries = Files.list(Files.createDirectories(data))) {
            if (entries.anyMatch(entry -> !entry.endsWith("lost+found"))) {
                throw new IOException("the folder holds other files; give an empty one, or one that a broker made");
            }
        }
        String folder = data.toAbsolutePath().toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .addDirectory(folder)
                .setMetadataLogDirectory(folder)
                .run();
    }

    String bootstrap() {
        return Addresses.LOOPBACK + ":" + port;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
