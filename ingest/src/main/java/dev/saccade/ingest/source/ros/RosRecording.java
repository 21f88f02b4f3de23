package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.Source;
import dev.saccade.ingest.source.SourceException;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ros.Channel;
import dev.saccade.ros.ImageMessages;
import dev.saccade.ros.RecordedMessage;
import dev.saccade.ros.RecordingReader;
import dev.saccade.ros.ResultTopics;
import dev.saccade.ros.RosFormatException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The image and video topics of an MCAP or SQLite file, or of a rosbag2 folder of them. */
public final class RosRecording implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(RosRecording.class);

    private final Deque<Path> files;
    private final Set<String> topics;
    private final RosCameras cameras;
    private final Set<Channel> channels = new LinkedHashSet<>();
    /** For the open file, whose reader asks about every message. */
    private final IdentityHashMap<Channel, Boolean> wanted = new IdentityHashMap<>();
    /** The first fault of each topic or file. They are reported at the end, so that they cost no good frame. */
    private final Map<String, String> faults = new LinkedHashMap<>();

    private @Nullable RecordingReader reader;
    private @Nullable SourceFrame first;

    /** Reads as far as the first frame, so that a recording with none is refused at once. No topics means all. */
    public RosRecording(Path path, List<Path> files, Set<String> topics, Function<String, CameraSpec> cameraOf) {
        this.files = new ArrayDeque<>(files);
        this.topics = topics;
        cameras = new RosCameras(cameraOf, this::noteFault);
        first = read();
        if (first == null) {
            close();
            throw new SourceException(path + " has no images that can be read"
                    + (topics.isEmpty() ? "" : " on " + String.join(", ", topics)) + ". " + explain());
        }
    }

    private String explain() {
        boolean foreign = channels.stream()
                .anyMatch(channel -> channel.type().matches(".*(Image|Video).*") && !ImageMessages.canRead(channel));
        boolean ros1 = channels.stream().anyMatch(channel -> channel.encoding().equals("ros1"));
        return faults.values().stream().map(fault -> fault + ". ").collect(Collectors.joining())
                + (ros1
                        ? "Its messages are ROS 1" + RosFiles.CONVERT + ". "
                        : foreign ? "These can be read: " + ImageMessages.SUPPORTED + ". " : "")
                + "Its topics: "
                + (channels.isEmpty()
                        ? "none"
                        : channels.stream()
                                .map(channel ->
                                        channel.topic() + " (" + channel.type() + ", " + channel.encoding() + ")")
                                .collect(Collectors.joining(", ")));
    }

    /** Results of an earlier run are images too, but are segmented only if they are asked for by name. */
    private boolean isWanted(Channel channel) {
        return ImageMessages.canRead(channel)
                && (topics.isEmpty() ? !ResultTopics.isResult(channel.topic()) : topics.contains(topicOf(channel)));
    }

    /** Outside ROS, a topic's name need not start with a slash. */
    private static String topicOf(Channel channel) {
        return channel.topic().startsWith("/") ? channel.topic() : "/" + channel.topic();
    }

    @Override
    public @Nullable SourceFrame next() {
        SourceFrame frame = first != null ? first : read();
        first = null;
        if (frame == null && !topics.stream().allMatch(cameras::gaveFrames)) {
            throw new SourceException("there were no images on "
                    + topics.stream()
                            .filter(topic -> !cameras.gaveFrames(topic))
                            .toList() + ". " + explain());
        } else if (frame == null && !faults.isEmpty()) {
            throw new SourceException(String.join("; ", faults.values()) + "; the good frames were read");
        }
        return frame;
    }

    private @Nullable SourceFrame read() {
        SourceFrame frame;
        while ((frame = cameras.poll()) == null
                && !files.isEmpty()
                && !Thread.currentThread().isInterrupted()) {
            if (!readMessage(files.element())) {
                closeFile();
                files.remove();
                // A stream of video goes on from one file to the next.
                if (files.isEmpty()) {
                    cameras.finish();
                }
            }
        }
        return frame;
    }

    /** Returns false at the end of the file, or where it is damaged. */
    private boolean readMessage(Path file) {
        try {
            if (reader == null) {
                reader = RecordingReader.open(file, channel -> wanted.computeIfAbsent(channel, this::isWanted));
            }
            RecordedMessage message = reader.next();
            if (message != null) {
                add(message);
            }
            return message != null;
        } catch (IOException e) {
            noteFault(file.toString(), String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void add(RecordedMessage message) {
        String topic = topicOf(message.channel());
        try {
            cameras.add(topic, ImageMessages.read(message.channel(), message.data()), message.times());
        } catch (RosFormatException e) {
            noteFault(topic, String.valueOf(e.getMessage()));
        }
    }

    private void noteFault(String topicOrFile, String fault) {
        faults.putIfAbsent(topicOrFile, topicOrFile + ": " + fault);
    }

    @Override
    public void close() {
        closeFile();
        cameras.close();
    }

    private void closeFile() {
        wanted.clear();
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
