package dev.saccade.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.saccade.protocol.CameraId;
import dev.saccade.ros.Rosbridge;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bytedeco.ffmpeg.global.avutil;

/**
 * Opens sources by what users type.
 *
 * @param cameras ids for the first sources; the rest are named after their file or host
 * @param rosTopics the image topics to take from ROS sources; for a recording, none means all
 * @param paced whether to play recordings like cameras
 * @param folderRate the frames a second of a folder of images
 * @param timeout how long a live source may stay silent
 * @param rtspTransport tcp or udp
 */
public record Sources(
        List<String> cameras,
        List<String> rosTopics,
        boolean paced,
        double folderRate,
        Duration timeout,
        String rtspTransport,
        boolean verbose) {
    /** The source that stands for the built-in drive. */
    public static final String DRIVE = "builtin:drive";
    /** Up to the last @, so that a password may hold any character. */
    private static final Pattern URL = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]+)://(?:.*@)?([^/?#@]*).*");

    private static final Set<String> SCHEMES = Set.of("rtsp", "rtsps", "http", "https");

    /** Opens every source, or none. A live one is not contacted yet, so a dead camera delays no other. */
    public List<Source> open(List<String> names) {
        if (cameras.size() > names.size() * Math.max(1, rosTopics.size())
                || Set.copyOf(cameras).size() < cameras.size()) {
            throw new IllegalArgumentException("give --camera at most once for each source, with ids that differ");
        }
        if (!names.equals(List.of(DRIVE))) {
            // FFmpeg's messages can quote an address, password and all.
            avutil.av_log_set_level(
                    verbose
                                    && names.stream()
                                            .noneMatch(name -> URL.matcher(name).matches())
                            ? avutil.AV_LOG_INFO
                            : avutil.AV_LOG_QUIET);
        }
        // A recording names its cameras as it meets them, on its own thread.
        Set<String> taken = Collections.synchronizedSet(new HashSet<>(cameras));
        Iterator<String> given = cameras.iterator();
        List<Source> sources = new ArrayList<>();
        try {
            for (String name : names) {
                for (Source source : open(
                        name,
                        wanted -> CameraId.of(
                                (given.hasNext() ? given.next() : unused(wanted, taken)).getBytes(UTF_8)))) {
                    sources.add(paced && !source.isLive() ? new Paced(source, Pacer.SYSTEM) : source);
                }
            }
            return sources;
        } catch (RuntimeException e) {
            sources.forEach(Source::close);
            throw e;
        }
    }

    /** Whether a source is an MCAP recording. */
    public static boolean isMcap(String name) {
        return !URL.matcher(name).matches()
                && Files.exists(Path.of(name))
                && !RosRecording.filesOf(Path.of(name)).isEmpty();
    }

    /** {@code naming} takes the id that a camera would get, and gives the one that it does. */
    private List<Source> open(String name, UnaryOperator<String> naming) {
        List<String> topics = rosTopics.stream()
                .map(topic -> topic.startsWith("/") ? topic : "/" + topic)
                .distinct()
                .toList();
        if (name.startsWith("ws://") || name.startsWith("wss://")) {
            if (topics.isEmpty()) {
                throw new SourceException("a rosbridge source needs --topic, once for each image topic");
            }
            URI address = Rosbridge.address(name);
            return topics.stream()
                    .<Source>map(topic -> {
                        String camera = naming.apply(topic.substring(1));
                        return new Reconnecting(
                                "camera " + camera, () -> new RosTopic(address, topic, camera, timeout), Pacer.SYSTEM);
                    })
                    .toList();
        } else if (isMcap(name)) {
            Map<String, String> named = new HashMap<>();
            topics.forEach(topic -> named.put(topic, naming.apply(topic.substring(1))));
            return List.of(new RosRecording(
                    Path.of(name),
                    RosRecording.filesOf(Path.of(name)),
                    Set.copyOf(topics),
                    topic -> named.computeIfAbsent(topic, met -> naming.apply(met.replaceFirst("^/", "")))));
        }
        return List.of(openOne(name, naming.apply(cameraOf(name))));
    }

    private static String unused(String wanted, Set<String> taken) {
        String camera = wanted;
        for (int copy = 2; !taken.add(camera); copy++) {
            camera = wanted + "-" + copy;
        }
        return camera;
    }

    /** A URL gives its host alone: some cameras take the password in the path or the query. */
    private static String cameraOf(String name) {
        Matcher url = URL.matcher(name);
        if (url.matches()) {
            return url.group(2).replaceAll("[^\\w.-]+", "-");
        } else if (name.equals(DRIVE)) {
            return "drive";
        } else if (name.startsWith("camera:")) {
            return name.replace(':', '-');
        }
        Path path = Path.of(name).toAbsolutePath().normalize();
        String file = Objects.toString(path.getFileName(), "root");
        return Files.isDirectory(path) ? file : file.replaceFirst("(?<=.)\\.[^.]*$", "");
    }

    private Source openOne(String name, String camera) {
        Matcher url = URL.matcher(name);
        if (url.matches()) {
            String scheme = url.group(1).toLowerCase(Locale.ROOT);
            if (!SCHEMES.contains(scheme)) {
                throw new SourceException("cannot read " + scheme
                        + ":// sources; a camera's address starts with rtsp, rtsps, http, https or, for rosbridge, ws");
            }
            // A short look at the stream, so that its first frames are not seconds old; tls_verify is off by default.
            Map<String, String> options = Map.of(
                    "rtsp_transport",
                    rtspTransport,
                    "allowed_media_types",
                    "video",
                    "analyzeduration",
                    "500000",
                    "fpsprobesize",
                    "0",
                    "tls_verify",
                    "1",
                    "protocol_whitelist",
                    "http,https,rtsp,rtsps,rtp,tcp,udp,tls");
            return live(
                    camera,
                    scheme + "://" + url.group(2),
                    new Demuxer.Input(scheme + name.substring(scheme.length()), null, options, timeout));
        } else if (name.equals(DRIVE)) {
            return new DriveSource(camera);
        } else if (name.startsWith("camera:") || name.matches("/dev/(video\\d+|v4l/.*)")) {
            return live(camera, name, device(name.replaceFirst("^camera:", "")));
        }
        return recording(Path.of(name), camera);
    }

    private static Source live(String camera, String shown, Demuxer.Input input) {
        return new Reconnecting("camera " + camera, () -> Video.open(camera, shown, input), Pacer.SYSTEM);
    }

    private Demuxer.Input device(String which) {
        String system = System.getProperty("os.name");
        if (system.startsWith("Mac")) {
            return new Demuxer.Input(which + ":none", "avfoundation", Map.of("framerate", "30"), timeout);
        } else if (system.startsWith("Windows")) {
            return new Demuxer.Input("video=" + which, "dshow", Map.of(), timeout);
        }
        return new Demuxer.Input(which.matches("\\d+") ? "/dev/video" + which : which, "v4l2", Map.of(), timeout);
    }

    private Source recording(Path path, String camera) {
        if (!Files.exists(path)) {
            throw new SourceException("there is no file or folder at " + path);
        } else if (ImageFiles.isImage(path)) {
            return new ImageFiles(camera, List.of(path), folderRate);
        } else if (!Files.isDirectory(path)) {
            return Video.open(camera, path.toString(), Demuxer.Input.file(path));
        }
        List<Path> images = ImageFiles.list(path);
        if (images.isEmpty()) {
            throw new SourceException("the folder " + path
                    + " holds no images (JPEG, PNG, BMP, TIFF, WebP or PNM); subfolders are not searched");
        }
        return new ImageFiles(camera, images, folderRate);
    }
}
