package dev.saccade.cli.service;

import dev.saccade.cli.options.Converters;
import dev.saccade.cli.options.Defaults;
import dev.saccade.cli.site.Site;
import dev.saccade.cli.site.SiteListener;
import dev.saccade.ingest.Ingest;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.open.Sources;
import dev.saccade.net.Trust;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** How sources are read. */
final class SourceOptions {
    static final String KINDS =
            "A video file, a folder of images, an MCAP or .db3 file or rosbag2 folder, an rtsp(s):// or http(s):// camera or recording, ws:// for rosbridge, camera:N for a local one, or builtin:drive. Several are several cameras.";

    @Option(
            names = "--camera",
            paramLabel = "ID",
            description =
                    "A source's camera id; once for each, in order (default: its file's name, or its host and a tag for its path).")
    List<String> cameras = new ArrayList<>();

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            split = ",",
            description = "A ROS image topic to take (default: all of a recording's).")
    List<String> rosTopics = new ArrayList<>();

    @Option(
            names = "--track",
            paramLabel = "N",
            split = ",",
            description =
                    "Which of a source's video tracks to take, from 1; one for all sources, or one for each, in order (default: the first).")
    List<Integer> tracks = new ArrayList<>();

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

    @Option(names = "--rtsp-udp", description = "Try RTSP over UDP before TCP.")
    boolean udp;

    @Option(
            names = "--source-cert",
            paramLabel = "FILE",
            description =
                    "A certificate to trust for https://, rtsps:// and wss:// sources: a camera's own, whatever name it holds, or an authority's.")
    List<Path> certificates = new ArrayList<>();

    private Trust trust = Trust.SYSTEM;

    /**
     * What ingest is to start with.
     *
     * @param sources by any names
     * @param site null unless they are a cameras file's
     */
    record Opened(Map<String, Source> sources, @Nullable SiteSources site) {
        static Opened of(List<Source> sources) {
            Map<String, Source> numbered = new LinkedHashMap<>();
            sources.forEach(source -> numbered.put(String.valueOf(numbered.size()), source));
            return new Opened(numbered, null);
        }

        /** What applies the cameras file's edits to an ingest; nothing if there is no file. */
        Stream<SiteListener> listenersFor(Ingest ingest) {
            return Stream.ofNullable(site).map(present -> present.listenerFor(ingest));
        }
    }

    /** Opens the sources of the cameras file if there is one, and otherwise the named ones. */
    Opened open(List<String> names, @Nullable Site site, CommandSpec command) {
        if (fps != null) {
            Converters.within("--fps", fps, Sources.MIN_FPS, Sources.MAX_FPS);
        }
        Converters.within("--source-timeout, in ms,", timeout.toMillis(), 100, 3_600_000);
        trust = Trust.of(certificates, "--source-cert");
        if (site == null) {
            boolean verbose = command.root().findOption("--verbose").getValue();
            return Opened.of(sources(cameras, rosTopics, fps, verbose).open(names, tracks));
        } else if (!names.isEmpty() || !cameras.isEmpty() || !rosTopics.isEmpty() || !tracks.isEmpty()) {
            throw new IllegalArgumentException(
                    "--cameras gives the sources, their ids, topics and tracks; leave out SOURCE, --camera, --topic and --track");
        }
        SiteSources siteSources = new SiteSources(this, Defaults.environmentOf(command));
        return new Opened(siteSources.openAll(site), siteSources);
    }

    /** Opens one camera of the cameras file. FFmpeg's log stays off, since it is one for all cameras. */
    Source openCamera(
            String id, String source, @Nullable String rosTopic, @Nullable Integer track, @Nullable Double ownFps) {
        if (rosTopic == null && Sources.isRosRecording(source)) {
            throw new IllegalArgumentException("a ROS recording may hold several cameras, so it needs a `topic`");
        }
        return sources(List.of(id), Stream.ofNullable(rosTopic).toList(), ownFps != null ? ownFps : fps, false)
                .open(List.of(source), Stream.ofNullable(track).toList())
                .get(0);
    }

    private Sources sources(List<String> ids, List<String> topics, @Nullable Double rate, boolean verbose) {
        Sources.Selection selection = new Sources.Selection(rate, maxFrames(), format);
        return new Sources(ids, topics, live, selection, timeout, udp ? "udp" : "tcp", trust, verbose);
    }

    long maxFrames() {
        return frames == null ? Long.MAX_VALUE : Converters.within("--frames", frames, 1, 1e15);
    }
}
