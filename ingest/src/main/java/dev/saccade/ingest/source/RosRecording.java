package dev.saccade.ingest.source;

import dev.saccade.ros.McapReader;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The image topics of an MCAP file, or of a rosbag2 folder of them. */
final class RosRecording implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(RosRecording.class);
    private static final String CONVERT =
            "; convert it with `rosbags-convert --src IT --dst NEW --dst-storage mcap` (pip install rosbags)";

    private final Deque<Path> files;
    private final Set<String> topics;
    private final RosFrames frames;
    private final Set<McapReader.Channel> channels = new LinkedHashSet<>();
    private final Set<String> gaveFrames = new HashSet<>();
    /** The first fault of each topic or file. They are reported at the end, so that they cost no good frame. */
    private final Map<String, String> faults = new LinkedHashMap<>();

    private @Nullable McapReader reader;
    private @Nullable SourceFrame first;

    /** Reads as far as the first frame, so that a recording with none is refused at once. No topics means all. */
    RosRecording(Path path, List<Path> files, Set<String> topics, Function<String, CameraSpec> cameraOf) {
        this.files = new ArrayDeque<>(files);
        this.topics = topics;
        frames = new RosFrames(cameraOf);
        first = read();
        if (first == null) {
            throw new SourceException(path + " has no images that can be read"
                    + (topics.isEmpty() ? "" : " on " + String.join(", ", topics)) + ". " + explain());
        }
    }

    /** The MCAP files that a path stands for, in order; none if it is no ROS recording. */
    static List<Path> filesOf(Path path) {
        List<Path> all = Files.isDirectory(path) ? ImageFiles.list(path, Files::isRegularFile) : List.of(path);
        List<Path> mcaps = all.stream().filter(file -> endsWith(file, ".mcap")).toList();
        for (Path file : mcaps.isEmpty() ? all : List.<Path>of()) {
            if (endsWith(file, ".bag") || endsWith(file, ".db3")) {
                throw new SourceException(
                        path + " is a " + (endsWith(file, ".bag") ? "ROS 1 bag" : "rosbag2 SQLite recording")
                                + ", and only MCAP can be read" + CONVERT);
            } else if (endsWith(file, ".mcap.zstd")) {
                throw new SourceException(file + " is compressed as a whole; unpack it with `zstd -d`");
            }
        }
        return mcaps;
    }

    private static boolean endsWith(Path file, String extension) {
        String name = String.valueOf(file.getFileName());
        return !name.startsWith("._") && name.toLowerCase(Locale.ROOT).endsWith(extension);
    }

    private String explain() {
        boolean foreign = channels.stream().anyMatch(channel -> channel.type().contains("Image") && !isImage(channel));
        boolean ros1 = channels.stream().anyMatch(channel -> channel.encoding().equals("ros1"));
        return faults.values().stream().map(fault -> fault + ". ").collect(Collectors.joining())
                + (ros1
                        ? "Its messages are ROS 1" + CONVERT + ". "
                        : foreign
                                ? "Only sensor_msgs/msg/Image and CompressedImage in CDR can be read: write the images again as those, or save them to a folder. "
                                : "")
                + "Its topics: "
                + (channels.isEmpty()
                        ? "none"
                        : channels.stream()
                                .map(channel ->
                                        channel.topic() + " (" + channel.type() + ", " + channel.encoding() + ")")
                                .collect(Collectors.joining(", ")));
    }

    private static boolean isImage(McapReader.Channel channel) {
        return RosMessage.isImage(channel.type()) && channel.encoding().equals("cdr");
    }

    @Override
    public @Nullable SourceFrame next() {
        SourceFrame frame = first != null ? first : read();
        first = null;
        if (frame == null && !gaveFrames.containsAll(topics)) {
            throw new SourceException("there were no images on "
                    + topics.stream()
                            .filter(topic -> !gaveFrames.contains(topic))
                            .toList() + ". " + explain());
        } else if (frame == null && !faults.isEmpty()) {
            throw new SourceException(String.join("; ", faults.values()) + "; the good frames were read");
        }
        return frame;
    }

    private @Nullable SourceFrame read() {
        while (!files.isEmpty() && !Thread.currentThread().isInterrupted()) {
            try {
                if (reader == null) {
                    reader = new McapReader(
                            Files.newInputStream(files.element()),
                            channel -> isImage(channel) && (topics.isEmpty() || topics.contains(channel.topic())));
                }
                for (McapReader.Message message = reader.next(); message != null; message = reader.next()) {
                    SourceFrame frame = toFrame(message);
                    if (frame != null) {
                        return frame;
                    }
                }
            } catch (IOException e) {
                faults.put(files.element().toString(), files.element() + ": " + e.getMessage());
            }
            close();
            files.remove();
        }
        return null;
    }

    private @Nullable SourceFrame toFrame(McapReader.Message message) {
        String topic = message.channel().topic();
        try {
            SourceFrame frame = frames.toFrame(
                    topic, RosMessage.readImage(message.channel().type(), message.data()), message.logTimeNs());
            if (frame != null) {
                gaveFrames.add(topic);
            }
            return frame;
        } catch (RosFormatException e) {
            faults.putIfAbsent(topic, topic + ": " + e.getMessage());
            return null;
        }
    }

    @Override
    public void close() {
        if (reader != null) {
            channels.addAll(reader.channels());
            try {
                reader.close();
            } catch (IOException e) {
                LOG.debug("a recording did not close", e);
            }
            reader = null;
        }
    }
}
