package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.cli.options.TopicOptions;
import dev.saccade.media.video.RecentPictures;
import dev.saccade.protocol.ClusterWatchdog;
import dev.saccade.protocol.Connection;
import dev.saccade.sink.SinkService;
import dev.saccade.sink.output.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code saccade sink}. */
@Command(
        name = "sink",
        description =
                "Writes masks, timings and overlay videos from the topics, until stopped. With the same --out it goes on where it stopped.",
        footer = {"%nExample:", "  saccade sink --bootstrap kafka:9092 --out results"})
public final class SinkCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Mixin
    OutputOptions output;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    TopicOptions topics;

    @Mixin
    Monitor.Options monitoring;

    @Override
    @SuppressWarnings("try") // The watchdog works by itself for as long as it is open.
    public Integer call() throws IOException {
        Connection connection = cluster.connection();
        try (Monitor monitor = monitoring.open();
                Admin admin = connection.admin();
                ClusterWatchdog watchdog =
                        new ClusterWatchdog(admin, connection.bootstrap(), topics.topics.outputs())) {
            Summary summary = new Summary(monitor == null ? timings -> {} : monitor::record);
            List<Output> outputs = output.open(
                            summary,
                            () -> connection,
                            topics.topics,
                            spec.commandLine().getOut())
                    .outputs();
            String group =
                    topics.topics.sinkGroupPrefix() + (output.noFiles ? UUID.randomUUID() : identity(output.folder()));
            topics.layout().create(admin, topics.topics);
            Shutdown.windDownOnSignal();
            LossReport losses;
            try (SinkService sink = new SinkService(
                    connection,
                    admin,
                    topics.topics,
                    new SinkService.Scope(group, output.noFiles && output.mcap == null, run -> true),
                    outputs,
                    RecentPictures.none())) {
                losses = LossReport.of(sink.losses());
                if (monitor != null) {
                    monitor.watch(losses);
                    monitor.readyWhen(admin, sink::isReady);
                }
                Shutdown.serve(
                        sink::checkHealth,
                        sink::isReady,
                        () -> spec.commandLine()
                                .getOut()
                                .println("Reading " + topics.topics.masks()
                                        + (output.noFiles ? "" : " into " + output.folder())));
            }
            spec.commandLine().getOut().println(summary.report());
            return losses.print(spec.commandLine().getOut());
        }
    }

    /** The consumer group belongs to the folder: a new or emptied folder gets all that the topics still hold. */
    private static String identity(Path folder) throws IOException {
        Path file = folder.resolve(".sink");
        if (!Files.exists(file) || Files.size(file) == 0) {
            Files.writeString(file, UUID.randomUUID().toString());
        }
        return Files.readString(file).strip();
    }
}
