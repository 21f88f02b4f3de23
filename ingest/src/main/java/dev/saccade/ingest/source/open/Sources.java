package dev.saccade.ingest.source.open;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.ingest.source.AddressFallback;
import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.PacedSource;
import dev.saccade.ingest.source.ReconnectingSource;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.ingest.source.http.HttpConnector;
import dev.saccade.ingest.source.image.ImageFiles;
import dev.saccade.ingest.source.ros.RosFiles;
import dev.saccade.ingest.source.ros.RosRecording;
import dev.saccade.ingest.source.ros.RosTopic;
import dev.saccade.ingest.source.rtsp.RtspConnector;
import dev.saccade.ingest.source.video.DemuxerInput;
import dev.saccade.ingest.source.video.VideoSources;
import dev.saccade.media.ImageContent;
import dev.saccade.media.video.FfmpegLog;
import dev.saccade.net.Address;
import dev.saccade.net.Trust;
import dev.saccade.protocol.CameraId;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bytedeco.ffmpeg.global.avutil;
import org.jspecify.annotations.Nullable;

/**
 * Opens sources from their names on the command line.
 *
 * @param cameras ids for the first sources; the rest are named after their file or address
 * @param rosTopics the image topics to take from ROS sources; for a recording, none means all
 * @param paced whether to play recordings like cameras
 * @param selection which frames to take, and in what form
 * @param timeout how long a live source may stay silent
 * @param rtspTransport the one to try first: tcp or udp
 * @param trust the TLS servers to accept
 * @param verbose whether FFmpeg may log
 */
public record Sources(
        List<String> cameras,
        List<String> rosTopics,
        boolean paced,
        Selection selection,
        Duration timeout,
        String rtspTransport,
        Trust trust,
        boolean verbose) {
    /** The source that stands for the built-in drive. */
    public static final String DRIVE = "builtin:drive";

    /** The lowest rate that may be asked for. */
    public static final double MIN_FPS = 0.001;
    /** The highest. */
    public static final double MAX_FPS = 1000;

    /** Gives every frame as an image file, for a program that has no video decoder. */
    public static final Sources IMAGES = new Sources(
            List.of(), List.of(), false, Selection.ALL_AS_JPEG, Duration.ofSeconds(5), "tcp", Trust.SYSTEM, false);

    /** Gives every frame, and H.264 and H.265 as their own packets. */
    public static final Sources PACKETS = new Sources(
            List.of(),
            List.of(),
            false,
            new Selection(null, Long.MAX_VALUE, FrameFormat.AUTO),
            Duration.ofSeconds(5),
            "tcp",
            Trust.SYSTEM,
            false);

    /**
     * Which frames to take, and in what form.
     *
     * @param fps the most frames a second to take from a video or camera, or null for all. It is also the frame rate of
     *     a folder of images, and how often a snapshot address is polled
     * @param maxFrames the most to take from a video
     */
    public record Selection(@Nullable Double fps, long maxFrames, FrameFormat format) {
        static final Selection ALL_AS_JPEG = new Selection(null, Long.MAX_VALUE, FrameFormat.JPEG);
        private static final double DEFAULT_IMAGE_RATE = 15;

        private double imageRate() {
            return Objects.requireNonNullElse(fps, DEFAULT_IMAGE_RATE);
        }

        private CameraSpec camera(String id, @Nullable Integer track) {
            return new CameraSpec(id, new FrameSelector(fps, maxFrames), format, track);
        }
    }

    /** Opens every source, or none. No camera or server is contacted yet, so a dead one delays no other. */
    public List<Source> open(List<String> names) {
        return open(names, List.of());
    }

    /** The same with the video tracks to take, which count from 1: none for the first, one for all, or one for each. */
    public List<Source> open(List<String> names, List<Integer> tracks) {
        if ((tracks.size() > 1 && tracks.size() != names.size())
                || tracks.stream().anyMatch(track -> track < 1)) {
            throw new IllegalArgumentException("give --track once, or once for each source; the first track is 1");
        }
        if (cameras.size() > names.size() * Math.max(1, rosTopics.size())
                || Set.copyOf(cameras).size() < cameras.size()) {
            throw new IllegalArgumentException("give --camera at most once for each source, with ids that differ");
        }
        if (!names.equals(List.of(DRIVE))) {
            // FFmpeg's messages can quote an address, password and all.
            boolean safeToLog = verbose && names.stream().noneMatch(Address::isAddress);
            FfmpegLog.printUpTo(safeToLog ? avutil.AV_LOG_INFO : avutil.AV_LOG_QUIET);
        }
        // Synchronized because a ROS recording names a camera when it first finds its topic, on the reading thread.
        Set<String> taken = Collections.synchronizedSet(new HashSet<>(cameras));
        Iterator<String> given = cameras.iterator();
        List<Source> sources = new ArrayList<>();
        try {
            for (int i = 0; i < names.size(); i++) {
                requireExists(names, i);
                Integer track = tracks.isEmpty() ? null : tracks.get(Math.min(i, tracks.size() - 1));
                if (track != null && track > 1 && !mayHaveTracks(names.get(i))) {
                    throw new SourceException("source " + (i + 1) + " has no video tracks, and so no track " + track);
                }
                for (Source source : open(
                        names.get(i),
                        track,
                        wanted -> CameraId.of(
                                (given.hasNext() ? given.next() : uniqueId(wanted, taken)).getBytes(UTF_8)))) {
                    sources.add(paced ? new PacedSource(source, TimeSource.SYSTEM) : source);
                }
            }
            return sources;
        } catch (RuntimeException e) {
            sources.forEach(Source::close);
            throw e;
        }
    }

    /**
     * Names a missing file, unless the name may be a mistyped address, or the rest of an address whose password has a
     * space and was not quoted.
     */
    private static void requireExists(List<String> names, int index) {
        String name = names.get(index);
        if (!isPath(name) || exists(name)) {
            return;
        } else if (Address.mayHoldSecret(name)
                || names.subList(0, index).stream().anyMatch(Address::isAddress)) {
            throw new SourceException("source " + (index + 1) + " is no file, folder or address, and is not shown in"
                    + " case it holds a password. An address starts with rtsp://, http:// or the like, and needs"
                    + " quotes if it has a space");
        }
        throw new SourceException("there is no file or folder at " + name);
    }

    private static boolean mayHaveTracks(String name) {
        return Address.isAddress(name)
                ? !Address.parse(name).scheme().matches("wss?")
                : isPath(name)
                        && !Files.isDirectory(Path.of(name))
                        && !ImageFiles.isSingleImage(Path.of(name))
                        && !isRosRecording(name);
    }

    private static boolean exists(String name) {
        return new File(name).exists();
    }

    /** Whether a source's name is the path of a file or folder, and not an address, a device or the built-in drive. */
    public static boolean isPath(String name) {
        return !Address.isAddress(name) && !name.equals(DRIVE) && !isDevice(name);
    }

    /** Whether a source is a ROS recording, in MCAP or SQLite. */
    public static boolean isRosRecording(String name) {
        return !rosRecordingFiles(name).isEmpty();
    }

    /** A ROS recording's files, in order; none for any other source. */
    public static List<Path> rosRecordingFiles(String name) {
        return Address.isAddress(name) || !exists(name) ? List.of() : RosFiles.of(Path.of(name));
    }

    /** {@code naming} takes a camera's default id, and returns the id to use. */
    private List<Source> open(String name, @Nullable Integer track, UnaryOperator<String> naming) {
        String trackTag = track == null || track == 1 ? "" : "-track" + track;
        Function<String, CameraSpec> cameraOf = id -> selection.camera(naming.apply(id + trackTag), track);
        if (Address.isAddress(name)) {
            return openRemote(Address.parse(name), cameraOf);
        } else if (isRosRecording(name)) {
            Map<String, CameraSpec> named = new HashMap<>();
            absoluteTopics().forEach(topic -> named.put(topic, cameraOf.apply(topic.substring(1))));
            return List.of(new RosRecording(
                    Path.of(name),
                    rosRecordingFiles(name),
                    Set.copyOf(absoluteTopics()),
                    topic -> named.computeIfAbsent(topic, found -> cameraOf.apply(found.replaceFirst("^/", "")))));
        }
        return List.of(openLocal(name, cameraOf.apply(defaultId(name))));
    }

    private List<String> absoluteTopics() {
        return rosTopics.stream()
                .map(topic -> topic.startsWith("/") ? topic : "/" + topic)
                .distinct()
                .toList();
    }

    private List<Source> openRemote(Address address, Function<String, CameraSpec> cameraOf) {
        if (address.scheme().matches("wss?")) {
            if (rosTopics.isEmpty()) {
                throw new SourceException(
                        "a rosbridge source needs its image topics: --topic once for each, or `topic` in a cameras file");
            }
            return absoluteTopics().stream()
                    .map(topic -> {
                        CameraSpec camera = cameraOf.apply(topic.substring(1));
                        return reconnecting(camera, () -> new RosTopic(address, trust, topic, camera, timeout));
                    })
                    .toList();
        }
        CameraSpec camera = cameraOf.apply(defaultId(address));
        VideoSources.loadLibraries();
        Function<Address.Interpretation, Source> connector = switch (address.scheme()) {
            case "rtsp", "rtsps" -> new RtspConnector(address, camera, trust, timeout, rtspTransport)::connect;
            case "http", "https" ->
                new HttpConnector(address, camera, trust, timeout, selection.imageRate(), TimeSource.SYSTEM)::connect;
            default ->
                throw new SourceException("cannot read " + address.scheme() + ":// sources; an address starts"
                        + " with rtsp, rtsps, http, https or, for rosbridge, ws or wss");
        };
        return List.of(reconnecting(camera, new AddressFallback(address.interpretations(), connector)));
    }

    private static String uniqueId(String wanted, Set<String> taken) {
        String camera = wanted;
        for (int copy = 2; !taken.add(camera); copy++) {
            camera = wanted + "-" + copy;
        }
        return camera;
    }

    /** The path and query give only a tag, since some cameras take the password there. */
    private static String defaultId(Address address) {
        String host = address.hostAndPort().replaceAll("[^\\w.-]+", "-");
        return address.streamTag().isEmpty() ? host : host + "-" + address.streamTag();
    }

    private static String defaultId(String name) {
        if (name.equals(DRIVE)) {
            return "drive";
        } else if (name.startsWith("camera:")) {
            return name.replace(':', '-');
        }
        Path path = Path.of(name).toAbsolutePath().normalize();
        String file = Objects.toString(path.getFileName(), "root");
        return Files.isDirectory(path) ? file : file.replaceFirst("(?<=.)\\.[^.]*$", "");
    }

    private Source openLocal(String name, CameraSpec camera) {
        if (name.equals(DRIVE)) {
            return new DriveSource(camera);
        } else if (isDevice(name)) {
            DemuxerInput input = device(name.replaceFirst("^camera:", ""));
            return reconnecting(camera, () -> VideoSources.open(camera, name, input.choosing(camera.track())));
        }
        return recording(Path.of(name), camera);
    }

    private static boolean isDevice(String name) {
        return name.startsWith("camera:") || name.matches("/dev/(video\\d+|v4l/.*)");
    }

    private Source reconnecting(CameraSpec camera, Supplier<Source> connect) {
        // The frames that the selection leaves out may not be seen at all.
        Duration maxSilence = timeout.plusMillis(Math.round(1000 / selection.imageRate()));
        return new ReconnectingSource(camera.id(), connect, maxSilence, TimeSource.SYSTEM);
    }

    private DemuxerInput device(String which) {
        String system = System.getProperty("os.name");
        if (system.startsWith("Mac")) {
            return new DemuxerInput(which + ":none", "avfoundation", Map.of("framerate", "30"), timeout);
        } else if (system.startsWith("Windows")) {
            return new DemuxerInput("video=" + which, "dshow", Map.of(), timeout);
        }
        return new DemuxerInput(which.matches("\\d+") ? "/dev/video" + which : which, "v4l2", Map.of(), timeout);
    }

    private Source recording(Path path, CameraSpec camera) {
        if (ImageFiles.isSingleImage(path)) {
            return ImageFiles.open(camera, path, selection.imageRate());
        } else if (!Files.isDirectory(path)) {
            return VideoSources.open(
                    camera, path.toString(), DemuxerInput.file(path).choosing(camera.track()));
        }
        List<Path> images = ImageFiles.list(path);
        if (images.isEmpty()) {
            throw new SourceException("the folder " + path + " holds no images (" + ImageContent.FORMATS
                    + "); subfolders are not searched");
        }
        return new ImageFiles(camera.id(), images, selection.imageRate());
    }
}
