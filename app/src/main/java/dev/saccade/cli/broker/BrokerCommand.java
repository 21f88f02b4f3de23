package dev.saccade.cli.broker;

import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.cli.lifecycle.TemporaryFolder;
import dev.saccade.cli.options.Converters;
import dev.saccade.cli.options.PropertiesFile;
import dev.saccade.cli.options.TopicOptions;
import dev.saccade.protocol.ClusterException;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code saccade broker}. */
@Command(
        name = "broker",
        description = "Runs a one-node Kafka broker on loopback, with Saccade's topics.",
        footer = {"%nExample:", "  saccade broker --port 9092 --data kafka-data"})
public final class BrokerCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "0 takes any that is free.")
    int port = 9092;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description =
                    "Where to keep the topics, safe from a power cut (default: a temporary folder, removed at the end).")
    @Nullable
    Path data;

    @Option(
            names = "--server-config",
            paramLabel = "FILE",
            description = "Broker properties. The clients' listener is named CLIENT.")
    @Nullable
    Path serverConfig;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Client properties for creating the topics, if the broker asks for TLS or SASL.")
    @Nullable
    Path clientConfig;

    @Mixin
    TopicOptions topics;

    @Override
    public Integer call() throws IOException {
        Map<String, String> server = new HashMap<>(data == null ? Map.of() : BrokerSettings.DURABLE);
        server.putAll(serverConfig == null ? Map.of() : PropertiesFile.read(serverConfig));
        Map<String, String> client = clientConfig == null ? Map.of() : PropertiesFile.read(clientConfig);
        Topics names = topics.topics();
        TopicLayout layout = topics.layout();
        Shutdown.windDownOnSignal();
        try (TemporaryFolder temporary = data == null ? TemporaryFolder.create() : null) {
            Path folder = temporary == null ? Objects.requireNonNull(data) : temporary.resolve("broker");
            BrokerFailure.explainOnHalt(folder, temporary, spec.commandLine().getErr());
            try (EmbeddedBroker broker =
                    new EmbeddedBroker(folder, Converters.within("--port", port, 0, 65_535), server)) {
                Connection connection = new Connection(broker.bootstrap(), client);
                try (Admin admin = connection.admin()) {
                    freePartitions(connection, admin, folder);
                    new TopicSetup(admin, names, layout).prepare(TopicNeeds.usual(names));
                }
                spec.commandLine().getOut().println("Broker ready at " + broker.bootstrap());
                Shutdown.waitFor(() -> false);
            }
        }
        return 0;
    }

    /** The broker is of use even if this fails, as it does when its own client lacks an administrator's rights. */
    private static void freePartitions(Connection connection, Admin admin, Path folder) {
        // Not a constant: commands are loaded before the logs are configured, and the first logger fixes their level.
        Logger log = LoggerFactory.getLogger(BrokerCommand.class);
        try {
            HangingTransactions.Ended ended = HangingTransactions.endAll(connection, admin, folder);
            if (!ended.committed().isEmpty()) {
                log.warn(
                        "committed transactions that an earlier run left open on {}, since their other partitions had them committed",
                        ended.committed());
            }
            if (!ended.aborted().isEmpty()) {
                log.warn(
                        "aborted transactions that an earlier run left open for good on {}; their frames will be segmented again",
                        ended.aborted());
            }
        } catch (ClusterException | KafkaException | IOException e) {
            log.warn(
                    "{}; if readers stand still, run `kafka-transactions.sh find-hanging` against this broker",
                    e.getMessage());
        }
    }
}
