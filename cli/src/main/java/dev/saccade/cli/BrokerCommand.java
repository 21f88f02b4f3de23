package dev.saccade.cli;

import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicLayout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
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
final class BrokerCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--port", paramLabel = "PORT", description = "0 takes any that is free.")
    int port = 9092;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where to keep the topics (default: a temporary folder, removed at the end).")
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
        Map<String, String> server = serverConfig == null ? Map.of() : PropertiesFile.read(serverConfig);
        Map<String, String> client = clientConfig == null ? Map.of() : PropertiesFile.read(clientConfig);
        TopicLayout layout = topics.layout();
        Stop.windDownOnSignal();
        try (Scratch scratch = data == null ? new Scratch() : null;
                EmbeddedBroker broker = new EmbeddedBroker(
                        scratch == null ? Objects.requireNonNull(data) : scratch.resolve("broker"),
                        Converters.within("--port", port, 0, 65_535),
                        server)) {
            try (Admin admin = new Connection(broker.bootstrap(), client).admin()) {
                layout.create(admin, topics.topics);
            }
            spec.commandLine().getOut().println("Broker ready at " + broker.bootstrap());
            Stop.waitFor(() -> false);
        }
        return 0;
    }
}
