package dev.saccade.cli.service;

import dev.saccade.cli.options.Converters;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.Sources;
import dev.saccade.net.Trust;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** How sources are read. */
final class SourceOptions {
    static final String KINDS =
            "A video file, a folder of images, an MCAP file or rosbag2 folder, an rtsp(s):// or http(s):// camera or recording, ws:// for rosbridge, camera:N for a local one, or builtin:drive. Several are several cameras.";

    @Option(
            names = "--camera",
            paramLabel = "ID",
            description = "A source's camera id; once for each, in order (default: its file or host name).")
    List<String> cameras = new ArrayList<>();

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            split = ",",
            description = "A ROS image topic to take (default: all of a recording's).")
    List<String> rosTopics = new ArrayList<>();

    @Option(names = "--frames", paramLabel = "N", description = "Stop each source after this many frames.")
    @Nullable
    Long frames;

    @Option(
            names = "--live",
            description = "Play recordings at their own speed, like cameras; frames may then be skipped.")
    boolean live;

    @Option(
            names = "--fps",
            paramLabel = "RATE",
            description =
                    "The most masks a second from a video or camera, evenly spaced (default: one for every frame). Also a folder's frame rate, and how often a snapshot address is polled (default: 15).")
    @Nullable
    Double fps;

    @Option(
            names = "--frame-format",
            paramLabel = "auto|jpeg",
            defaultValue = "auto",
            description = "What to publish: a source's own H.264 or H.265 packets where it has them, or always JPEG.")
    FrameFormat format = FrameFormat.AUTO;

    @Option(
            names = "--source-timeout",
            paramLabel = "TIME",
            defaultValue = "5s",
            description = "How long a camera may be silent before it is connected again.")
    Duration timeout = Duration.ZERO;

    @Option(names = "--rtsp-udp", description = "Take RTSP over UDP and not TCP.")
    boolean udp;

    @Option(
            names = "--source-cert",
            paramLabel = "FILE",
            description =
                    "A certificate to trust for https://, rtsps:// and wss:// sources: a camera's own, whatever name it holds, or an authority's.")
    List<Path> certificates = new ArrayList<>();

    List<Source> open(List<String> names, CommandSpec command) {
        boolean verbose = command.root().findOption("--verbose").getValue();
        Sources.Selection selection = new Sources.Selection(
                fps == null ? null : Double.valueOf(Converters.within("--fps", fps, 0.001, 1000)), maxFrames(), format);
        Converters.within("--source-timeout, in ms,", timeout.toMillis(), 100, 3_600_000);
        return new Sources(
                        cameras,
                        rosTopics,
                        live,
                        selection,
                        timeout,
                        udp ? "udp" : "tcp",
                        Trust.of(certificates, "--source-cert"),
                        verbose)
                .open(names);
    }

    long maxFrames() {
        return frames == null ? Long.MAX_VALUE : Converters.within("--frames", frames, 1, 1e15);
    }
}
