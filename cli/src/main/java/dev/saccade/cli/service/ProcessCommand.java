package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.cli.options.TopicOptions;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.media.video.RecentPictures;
import dev.saccade.processor.ProcessorService;
import dev.saccade.processor.SegmenterPool;
import dev.saccade.protocol.ClusterWatchdog;
import dev.saccade.protocol.Connection;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code saccade process}. */
@Command(
        name = "process",
        description = "Turns the frames topic into masks and timings, until stopped. Several share the cameras.",
        footer = {
            "%nExample:",
            "  saccade process --bootstrap kafka:9092 --budget 33ms --camera-budget door=100ms --metrics 9100"
        })
public final class ProcessCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Mixin
    ProcessingOptions processing;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    TopicOptions topics;

    @Mixin
    Monitor.Options monitoring;

    @Override
    @SuppressWarnings("try") // The watchdog works by itself for as long as it is open.
    public Integer call() {
        Connection connection = cluster.connection();
        int workers = processing.workers(connection);
        PrintWriter out = spec.commandLine().getOut();
        LossReport losses;
        try (Monitor monitor = monitoring.open();
                Admin admin = connection.admin();
                ClusterWatchdog watchdog = ClusterWatchdog.ofProcessor(admin, connection, topics.topics);
                OnnxNetwork network = processing.model.load()) {
            topics.layout().create(admin, topics.topics);
            try (SegmenterPool segmenters = processing.warmUp(network, workers, /* mayBeLive= */ true)) {
                Shutdown.windDownOnSignal();
                try (ProcessorService processor = new ProcessorService(
                        connection,
                        admin,
                        topics.topics,
                        processing.settings(() -> false),
                        segmenters,
                        processing.stateFolder(admin, topics.topics),
                        RecentPictures.none(),
                        monitor == null ? timings -> {} : monitor::record)) {
                    losses = LossReport.of(processor.losses());
                    if (monitor != null) {
                        monitor.readyWhen(admin, processor::isRunning);
                        monitor.watch(losses);
                    }
                    Shutdown.serve(
                            processor::checkHealth,
                            processor::isRunning,
                            () -> out.println(
                                    "Processing " + topics.topics.frames() + " with " + network.description()));
                }
            }
        }
        return losses.print(out);
    }
}
