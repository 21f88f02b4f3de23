package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.cli.options.Converters;
import dev.saccade.cli.options.TopicOptions;
import dev.saccade.ingest.Ingest;
import dev.saccade.ingest.source.Source;
import dev.saccade.protocol.ClusterWatchdog;
import dev.saccade.protocol.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code saccade ingest}. */
@Command(
        name = "ingest",
        description = "Publishes sources to the frames topic.",
        footer = {"%nExample:", "  saccade ingest rtsp://door.local/stream --camera door --bootstrap kafka:9092"})
public final class IngestCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SOURCE", arity = "1..*", description = SourceOptions.KINDS)
    List<String> names = new ArrayList<>();

    @Option(
            names = "--ahead",
            paramLabel = "N",
            description = "How many of a recording's frames may wait for the processor and the sinks.")
    int ahead = 2000;

    @Mixin
    SourceOptions sources;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    TopicOptions topics;

    @Mixin
    Monitor.Options monitoring;

    @Override
    @SuppressWarnings("try") // The watchdog works by itself for as long as it is open.
    public Integer call() {
        Ingest.Limits limits =
                new Ingest.Limits(sources.maxFrames(), Converters.within("--ahead", ahead, 1, 10_000_000), Set.of());
        List<Source> opened = sources.open(names, spec);
        Connection connection = cluster.connection();
        try (Monitor monitor = monitoring.open();
                Admin admin = connection.admin();
                ClusterWatchdog watchdog = new ClusterWatchdog(admin, connection.bootstrap(), List.of())) {
            topics.layout().create(admin, topics.topics);
            Shutdown.windDownOnSignal();
            Ingest ingest = new Ingest(connection, admin, topics.topics, opened, limits);
            LossReport losses = LossReport.of(ingest.losses());
            try (ingest;
                    Progress progress = new Progress(spec.commandLine().getErr())) {
                if (monitor != null) {
                    monitor.readyWhen(admin, () -> true);
                    monitor.watch(ingest);
                    monitor.watch(losses);
                }
                ingest.start();
                Shutdown.waitFor(() -> {
                    progress.show(() -> ingest.published() + " frames");
                    return ingest.isDone();
                });
            }
            spec.commandLine()
                    .getOut()
                    .println("Published " + ingest.published() + " frames to " + topics.topics.frames());
            int status = losses.print(spec.commandLine().getOut());
            return ingest.failures() == 0 ? status : ExitCode.FAILED;
        }
    }
}
