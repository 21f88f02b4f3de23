package dev.saccade.cli.broker;

import dev.saccade.protocol.Connection;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * An embedded broker for this process's own clients alone. It starts in the background, and both it and its clients are
 * set to start and stop quickly.
 */
public final class PrivateBroker implements AutoCloseable {
    /** Nobody reads the clients' metrics. */
    private static final Map<String, String> CLIENT_SETTINGS =
            Map.of("metric.reporters", "", "enable.metrics.push", "false");

    private static final Map<String, String> FOR_RECORDINGS = Map.of(
            // Kafka Streams' start takes several polls, and a consumer that closes waits for its last fetch.
            "poll.ms", "25",
            "fetch.max.wait.ms", "100",
            // No hint is fetched until the frames that have been are used up, and Kafka's 1 MB can be a thousand.
            "main.consumer.max.partition.fetch.bytes", String.valueOf(64 << 10));

    private final CompletableFuture<EmbeddedBroker> started;
    private final Map<String, String> clientSettings = new HashMap<>(CLIENT_SETTINGS);

    /**
     * Begins to start a broker in an empty folder, and returns at once.
     *
     * @param mayIdle whether the clients may spend long waiting for frames, when short polls would waste CPU
     */
    public PrivateBroker(Path data, boolean mayIdle) {
        if (!mayIdle) {
            clientSettings.putAll(FOR_RECORDINGS);
        }
        started = CompletableFuture.supplyAsync(
                () -> new EmbeddedBroker(data, 0, BrokerSettings.PRIVATE),
                start -> new Thread(start, "saccade-start").start());
    }

    /** Waits until the broker is up, or throws what stopped it. */
    public Connection connection() {
        try {
            return new Connection(started.join().bootstrap(), Map.copyOf(clientSettings));
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Kafka cannot stop a broker half-way through its start, so this first waits for the start to end. */
    @Override
    public void close() {
        EmbeddedBroker broker = started.exceptionally(error -> null).join();
        if (broker != null) {
            broker.close();
        }
    }
}
