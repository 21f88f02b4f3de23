package dev.saccade.cli.service;

import dev.saccade.cli.options.PropertiesFile;
import dev.saccade.protocol.Connection;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which cluster. */
final class ClusterOptions {
    @Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            description =
                    "The Kafka brokers (default: the Kafka settings' own, or else 127.0.0.1:9092; for `run`, an embedded broker).")
    @Nullable
    String bootstrap;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Kafka client properties: TLS, SASL or anything else.")
    @Nullable
    Path file;

    /** The cluster that the user named, if any. */
    Optional<Connection> named() {
        return Optional.ofNullable(bootstrap != null ? bootstrap : properties().get("bootstrap.servers"))
                .map(this::at);
    }

    Connection connection() {
        return named().orElseGet(() -> at("127.0.0.1:9092"));
    }

    Connection at(String address) {
        return new Connection(address, properties());
    }

    private Map<String, String> properties() {
        return file == null ? Map.of() : PropertiesFile.read(file);
    }
}
