package dev.saccade.cli.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.cli.options.Addresses;
import dev.saccade.processor.DirectoryLock;
import dev.saccade.protocol.ClusterException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A real one-node Kafka cluster in this process, on loopback.
 *
 * <p>Kafka <i>fences</i> a broker whose heartbeats have stopped, and its partitions then have no leader. A transaction
 * coordinator takes a partition with no leader for a deleted one, and does not send it the marker that ends a
 * transaction, which then stays open for ever. With one node the coordinator is on the fenced broker itself, so this
 * class sees to it that the broker is never fenced while it runs: see {@link #unregisterLastRun} and
 * {@link BrokerSettings}.
 */
public final class EmbeddedBroker implements AutoCloseable {
    private final KafkaRaftServer server;
    private final DirectoryLock lock;
    private final int port;

    /**
     * Starts the broker, and formats its folder if that is new.
     *
     * @param port 0 for any that is free
     * @param overrides broker properties; the clients' listener is named CLIENT
     */
    public EmbeddedBroker(Path data, int port, Map<String, String> overrides) {
        this.port = Addresses.free(port);
        try {
            boolean used = Files.exists(data.resolve("meta.properties"));
            if (!used) {
                format(data);
            }
            // Kafka takes its own lock only after its controller has written to the folder.
            lock = DirectoryLock.tryAcquire(data)
                    .orElseThrow(() -> new IOException("another broker is using that folder"));
            if (used) {
                unregisterLastRun(data);
            }
            Map<String, String> settings = BrokerSettings.combined(data, this.port, Addresses.free(0));
            settings.putAll(overrides);
            server = start(settings);
        } catch (Exception e) {
            throw new ClusterException("the embedded broker did not start in " + data, e);
        }
    }

    private static KafkaRaftServer start(Map<String, String> settings) {
        KafkaRaftServer started = new KafkaRaftServer(new KafkaConfig(settings), new WallTime());
        started.startup();
        return started;
    }

    /**
     * The folder's metadata still lists the last run's broker as the leader of every partition. Left so, the new broker
     * would start to end transactions under that registration, and be fenced in the middle when it lapsed. So the
     * controller is first started alone, to remove it.
     */
    private static void unregisterLastRun(Path data) {
        int controllerPort = Addresses.free(0);
        KafkaRaftServer controller = start(BrokerSettings.controller(data, controllerPort));
        try (Admin admin = Admin.create(
                Map.of(AdminClientConfig.BOOTSTRAP_CONTROLLERS_CONFIG, Addresses.LOOPBACK + ":" + controllerPort))) {
            ClusterException.await(
                    admin.unregisterBroker(BrokerSettings.NODE_ID).all(), "unregister the last run's broker");
        } catch (ClusterException e) {
            // The last run may have ended before its broker registered.
            if (!e.isCausedBy(BrokerIdNotRegisteredException.class)) {
                throw e;
            }
        } finally {
            stop(controller);
        }
    }

    private static void format(Path data) throws Exception {
        if (!entriesOf(Files.createDirectories(data)).isEmpty()) {
            throw new IOException("the folder holds other files; give an empty one, or one that a broker made");
        }
        String folder = data.toAbsolutePath().toString();
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(BrokerSettings.NODE_ID)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName("CONTROLLER")
                    .addDirectory(folder)
                    .setMetadataLogDirectory(folder)
                    .run();
        } catch (Exception e) {
            // What a full disk has left half written would get the folder refused at the next start.
            for (Path entry : entriesOf(data)) {
                Utils.delete(entry.toFile());
            }
            throw e;
        }
    }

    private static List<Path> entriesOf(Path data) throws IOException {
        try (Stream<Path> entries = Files.list(data)) {
            return entries.filter(entry -> !entry.endsWith("lost+found")).toList();
        }
    }

    public String bootstrap() {
        return Addresses.LOOPBACK + ":" + port;
    }

    private static void stop(KafkaRaftServer running) {
        running.shutdown();
        running.awaitShutdown();
    }

    @Override
    public void close() {
        try (lock) {
            stop(server);
        }
    }
}
