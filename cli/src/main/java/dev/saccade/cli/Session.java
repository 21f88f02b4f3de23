package dev.saccade.cli;

import dev.saccade.engine.model.Network;
import dev.saccade.ingest.Ingest;
import dev.saccade.ingest.Source;
import dev.saccade.processor.ProcessorService;
import dev.saccade.processor.Workers;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicLayout;
import dev.saccade.protocol.Topics;
import dev.saccade.sink.SinkService;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** Ingest, processor and sink in one process, until the sources end. */
record Session(
        TopicOptions topicOptions,
        ProcessingOptions processing,
        Monitor.Options monitoring,
        PrintWriter out,
        PrintWriter err) {
    /** Enough that the processor never waits for a frame, and few enough that decoding does not race ahead of it. */
    private static final int AHEAD = 64;

    /**
     * Runs the sources through, and returns the exit status.
     *
     * @param cluster null for an embedded broker
     *
     */
    int run(List<Source> sources, long mostFrames, @Nullable Connection cluster, Topics topics, OutputOptions output)
            throws IOException {
        // Cameras fall on partitions by hash, so several workers need partitions to spare.
        TopicLayout layout = cluster == null
                ? topicOptions.layout(processing.workers == 1 ? 1 : 4 * processing.workers)
                : topicOptions.layout();
        Summary summary = new Summary(timings -> {});
        Stop.windDownOnSignal();
        try (Network network = processing.model.load();
                Monitor monitor = monitoring.open();
                Scratch scratch = new Scratch()) {
            CompletableFuture<Connection> connected = new CompletableFuture<>();
            OutputOptions.Opened opened = output.open(summary, connected::join, topics, out);
            processing.confidence |= output.speaksRos();
            CompletableFuture<Workers> warming = CompletableFuture.supplyAsync(() -> processing.warmUp(network));
            boolean whole;
            try (EmbeddedBroker broker = cluster == null
                    ? yielding(() -> new EmbeddedBroker(scratch.resolve("broker"), 0, Map.of()))
                    : null) {
                Connection connection =
                        broker == null ? Objects.requireNonNull(cluster) : Connection.to(broker.bootstrap());
                connected.complete(connection);
                try (Admin admin = connection.admin()) {
                    layout.create(admin, topics);
                    String group = topics.sinkGroupPrefix() + UUID.randomUUID();
                    try (Ingest ingest = yielding(() -> new Ingest(
                                    connection,
                                    admin,
                                    topics,
                                    sources,
                                    new Ingest.Limits(mostFrames, AHEAD, Set.of(group))));
                            SinkService sink = yielding(() -> new SinkService(
                                    connection,
                                    admin,
                                    topics,
                                    new SinkService.Scope(group, true, ingest::owns),
                                    opened.outputs()));
                            Workers workers = join(warming);
                            ProcessorService processor = new ProcessorService(
                                    connection,
                                    topics,
                                    processing.settings(opened.wantsTrace()),
                                    workers,
                                    broker == null ? processing.stateFolder(admin, topics) : scratch.resolve("state"),
                                    monitor == null ? timings -> {} : monitor::record)) {
                        if (monitor != null) {
                            monitor.readyWhen(admin, processor::isRunning);
                            monitor.watch(ingest);
                        }
                        whole = supervise(
                                ingest,
                                processor,
                                sink,
                                summary,
                                sources.stream()
                                        .mapToLong(source -> Math.min(mostFrames, source.expectedFrames()))
                                        .sum());
                    }
                }
            } finally {
                // The network must outlive the warm-up, even when the broker failed first.
                warming.exceptionally(error -> null).join();
            }
            out.println(summary.report());
            return whole && summary.rejected() == 0 ? 0 : Main.FAILED;
        }
    }

    /** Starts a service from a thread of the lowest priority, which its own threads inherit: only frames have a deadline. */
    @SuppressWarnings("ThreadPriorityCheck") // Nothing depends on it but speed.
    private static <T> T yielding(Supplier<T> start) {
        return join(CompletableFuture.supplyAsync(start, task -> {
            Thread thread = new Thread(task, "saccade-start");
            thread.setPriority(Thread.MIN_PRIORITY);
            thread.start();
        }));
    }

    private static <T> T join(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Returns whether every source was read without fault. */
    private boolean supervise(
            Ingest ingest, ProcessorService processor, SinkService sink, Summary summary, long expected) {
        try (Progress progress = new Progress(err)) {
            BooleanSupplier alive = () -> {
                processor.requireAlive();
                sink.requireAlive();
                progress.show(() -> summary.progress(expected));
                return true;
            };
            if (Stop.waitFor(() -> alive.getAsBoolean() && processor.isRunning() && sink.isReady())) {
                ingest.start();
                Stop.waitFor(() -> alive.getAsBoolean() && ingest.isDone() && sink.hasReached(ingest.lastOffsets()));
            }
            ingest.stop();
            return ingest.failures() == 0;
        }
    }
}
