package dev.saccade.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.cli.options.Addresses;
import dev.saccade.protocol.Connection;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Three brokers on loopback, with logins, an authorizer and a policy on topics. The last can be killed. */
public final class ManagedCluster implements AutoCloseable {
    static final List<String> USERS = List.of("admin", "ingest", "process", "sink", "camera", "owner");

    private final List<Integer> ports = List.of(Addresses.free(0), Addresses.free(0), Addresses.free(0));
    private final Path folder;
    private final List<KafkaRaftServer> servers = new ArrayList<>();
    private final Peers peers;
    private final Process last;

    /** What Confluent Cloud is reported to insist on, and under their prefixes, what two kinds of Amazon MSK document. */
    public static final class Policy implements CreateTopicPolicy {
        private static final Set<String> SERVERLESS = Set.of(
                "cleanup.policy",
                "compression.type",
                "max.message.bytes",
                "message.timestamp.difference.max.ms",
                "message.timestamp.type",
                "retention.bytes",
                "retention.ms");
        private static final Set<String> EXPRESS = Set.of(
                "cleanup.policy",
                "compression.type",
                "delete.retention.ms",
                "max.message.bytes",
                "message.timestamp.after.max.ms",
                "message.timestamp.before.max.ms",
                "message.timestamp.type",
                "min.compaction.lag.ms",
                "max.compaction.lag.ms",
                "retention.bytes",
                "retention.ms");

        @Override
        public void validate(RequestMetadata request) {
            Map<String, String> settings = request.configs();
            if (request.topic().startsWith("serverless") && !SERVERLESS.containsAll(settings.keySet())) {
                throw new InvalidConfigurationException("only these can be set: " + SERVERLESS);
            } else if (request.topic().startsWith("express") && !EXPRESS.containsAll(settings.keySet())) {
                throw new PolicyViolationException("only these can be set: " + EXPRESS);
            } else if (!request.topic().startsWith("__")
                    && (request.replicationFactor() != 3
                            || Long.parseLong(settings.getOrDefault("segment.bytes", "104857600")) < 50 << 20
                            || Long.parseLong(settings.getOrDefault("max.message.bytes", "0")) > 8 << 20
                            || settings.containsKey("min.cleanable.dirty.ratio"))) {
                throw new PolicyViolationException("the topic breaks the rules");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    /** The first node is also the controller. */
    ManagedCluster(Path folder) throws Exception {
        this.folder = folder;
        peers = new Peers(folder);
        int controllerPort = Addresses.free(0);
        String cluster = Uuid.randomUuid().toString();
        Path file = folder.resolve("broker.properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            format(2, cluster, controllerPort).store(writer, null);
        }
        last = peers.start(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "kafka.Kafka",
                file);
        for (int node = 0; node < 2; node++) {
            servers.add(new KafkaRaftServer(new KafkaConfig(format(node, cluster, controllerPort)), Time.SYSTEM));
            servers.get(node).startup();
        }
        try (Admin admin = as("admin").admin()) {
            Needs.eventually(
                    "three brokers", () -> admin.describeCluster().nodes().get().size() == 3);
        }
    }

    private Properties format(int node, String cluster, int controllerPort) throws Exception {
        String data = Files.createDirectory(folder.resolve("broker-" + node)).toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(node)
                .setClusterId(cluster)
                .setControllerListenerName("CONTROLLER")
                .addDirectory(data)
                .setMetadataLogDirectory(data)
                .run();
        Properties settings = new Properties();
        settings.load(new StringReader("""
                node.id=%d
                process.roles=%s
                listeners=CLIENT://127.0.0.1:%d%s
                controller.quorum.voters=0@127.0.0.1:%d
                listener.name.client.plain.sasl.jaas.config=%s%s;
                create.topic.policy.class.name=%s
                controller.listener.names=CONTROLLER
                inter.broker.listener.name=CLIENT
                listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:admin;User:ANONYMOUS
                auto.create.topics.enable=false
                offsets.topic.num.partitions=3
                transaction.state.log.num.partitions=3
                group.initial.rebalance.delay.ms=0
                broker.heartbeat.interval.ms=250
                broker.session.timeout.ms=6000
                controlled.shutdown.enable=false
                log.cleaner.dedupe.buffer.size=2097152
                """.formatted(
                        node,
                        node == 0 ? "broker,controller" : "broker",
                        ports.get(node),
                        node == 0 ? ",CONTROLLER://127.0.0.1:" + controllerPort : "",
                        controllerPort,
                        login("admin"),
                        USERS.stream()
                                .map(user -> " user_" + user + "=\"" + user + "\"")
                                .collect(Collectors.joining()),
                        Policy.class.getName())));
        settings.put("log.dirs", data);
        return settings;
    }

    private static String login(String user) {
        return "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"" + user + "\" password=\""
                + user + "\"";
    }

    Connection as(String user) {
        return new Connection(
                ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(",")),
                Map.of(
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        login(user) + ";"));
    }

    /** A file for {@code --kafka-config}. */
    Path settingsOf(String user) throws IOException {
        Path file = folder.resolve(user + ".properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            as(user).settings(Map.of()).store(writer, null);
        }
        return file;
    }

    void killLastBroker() {
        last.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        peers.close();
        for (int node = servers.size() - 1; node >= 0; node--) {
            servers.get(node).shutdown();
            servers.get(node).awaitShutdown();
        }
    }
}
