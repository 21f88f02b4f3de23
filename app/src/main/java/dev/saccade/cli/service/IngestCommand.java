package dev.saccade.cli.service;

import dev.saccade.cli.lifecycle.ExitCode;
import dev.saccade.cli.lifecycle.Progress;
import dev.saccade.cli.lifecycle.Shutdown;
import dev.saccade.cli.metrics.Monitor;
import dev.saccade.cli.options.Converters;
import dev.saccade.cli.options.TopicOptions;
import dev.saccade.cli.site.Site;
import dev.saccade.cli.site.SiteWatcher;
import dev.saccade.ingest.Ingest;
import dev.saccade.protocol.ClusterWatchdog;
import dev.saccade.protocol.Connection;
import dev.saccade.protocol.TopicNeeds;
import dev.saccade.protocol.TopicSetup;
import dev.saccade.protocol.Topics;
import java.io.PrintWriter;
import java.time.Duration;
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
        footer = {
            "%nExamples:",
            "  saccade ingest rtsp://door.local/stream --camera door --bootstrap kafka:9092",
            "  saccade ingest --cameras cameras.yaml --bootstrap kafka:9092"
        })
public final class IngestCommand implements Callable<Integer> {
    /** Longer than {@link SiteWatcher#SETTLE_TIME}, so that a processor knows a new camera before its first frame comes. */
    private static final Duration SETTLE_TIME = Duration.ofMillis(1500);

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "SOURCE", description = SourceOptions.KINDS)
    List<String> names = new ArrayList<>();

    @Option(
            names = "--ahead",
            paramLabel = "N",
            description = "How many of a recording's frames may wait for the processor and the sinks.")
    int ahead = 2000;

    @Option(
            names = "--keep-running",
            description =
                    "Once every source has ended with no failure, wait for a signal or an edit of the cameras file.")
    boolean keepRunning;

    @Mixin
    SiteOptions cameras;

    @Mixin
    SourceOptions sources;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    TopicOptions topics;

    @Mixin
    Monitor.Options monitoring;

    @Override
    @SuppressWarnings("try") // The watchdog and the watcher work by themselves while they are open.
    public Integer call() {
        Ingest.Limits limits =
                new Ingest.Limits(sources.maxFrames(), Converters.within("--ahead", ahead, 1, 10_000_000), Set.of());
        Site site = cameras.read();
        if (site == null && names.isEmpty()) {
            throw new IllegalArgumentException("give a SOURCE, or --cameras FILE; see `saccade ingest --help`");
        }
        SourceOptions.Opened opened = sources.open(names, site, spec);
        PrintWriter out = spec.commandLine().getOut();
        Topics named = topics.topics();
        Connection connection = cluster.connection();
        try (Monitor monitor = monitoring.open();
                Admin admin = connection.admin();
                ClusterWatchdog watchdog = new ClusterWatchdog(admin, connection.bootstrap(), List.of())) {
            Topics used = new TopicSetup(admin, named, topics.layout()).prepare(TopicNeeds.ofIngest(named));
            Shutdown.windDownOnSignal();
            Ingest ingest =
                    new Ingest(connection, admin, used, limits, sentence -> out.println("Replay    " + sentence));
            LossReport losses = LossReport.of(ingest.losses());
            boolean unfinished;
            try (ingest;
                    Progress progress = new Progress(spec.commandLine().getErr())) {
                if (monitor != null) {
                    monitor.readyWhen(admin, () -> true);
                    monitor.watch(ingest);
                    monitor.watchLosses(losses::count);
                }
                ingest.start(opened.sources());
                try (SiteWatcher watcher = SiteOptions.watch(site, SETTLE_TIME, opened.listenersFor(ingest), monitor)) {
                    boolean ended = Shutdown.waitFor(() -> {
                        progress.show(() -> ingest.published() + " frames");
                        return ingest.isDone() && (!keepRunning || ingest.failures() > 0);
                    });
                    unfinished = !ended && ingest.isReadingRecording();
                }
            }
            out.println("Published " + ingest.published() + " frames to " + used.frames());
            int status = losses.print(out);
            if (unfinished) {
                spec.commandLine().getErr().println(Shutdown.UNFINISHED);
            }
            return ingest.failures() == 0 && !unfinished ? status : ExitCode.FAILED;
        }
    }
}
