package dev.saccade.cli;

import dev.saccade.engine.model.Network;
import dev.saccade.processor.ProcessorService;
import dev.saccade.processor.Workers;
import dev.saccade.protocol.Connection;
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
final class ProcessCommand implements Callable<Integer> {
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
    public Integer call() {
        Connection connection = cluster.connection();
        try (Monitor monitor = monitoring.open();
                Admin admin = connection.admin();
                Network network = processing.model.load()) {
            topics.layout().create(admin, topics.topics);
            try (Workers workers = processing.warmUp(network)) {
                Stop.windDownOnSignal();
                try (ProcessorService processor = new ProcessorService(
                        connection,
                        topics.topics,
                        processing.settings(() -> false),
                        workers,
                        processing.stateFolder(admin, topics.topics),
                        monitor == null ? timings -> {} : monitor::record)) {
                    if (monitor != null) {
                        monitor.readyWhen(admin, processor::isRunning);
                    }
                    Stop.serve(
                            processor::requireAlive,
                            processor::isRunning,
                            () -> spec.commandLine()
                                    .getOut()
                                    .println("Processing " + topics.topics.frames() + " with "
                                            + network.info().id()));
                }
            }
        }
        return 0;
    }
}
