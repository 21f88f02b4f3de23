package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameFormat;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.ingest.source.TimeSource;
import dev.saccade.media.video.VideoCodec;
import dev.saccade.ros.MessageTimes;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosMessage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the messages of image and video topics into frames, a camera for each topic. Video may hold frames back until
 * their order is known, so a message gives any number of them.
 */
final class RosCameras implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RosCameras.class);

    /** At 30 frames a second, ten seconds. Encoders usually send a key frame every second or two. */
    static final int LIVE_MESSAGES_BEFORE_WARNING = 300;

    private final Function<String, CameraSpec> cameraOf;
    private final BiConsumer<String, String> faults;
    private final RosFrames images;
    private final Map<String, RosVideo> videos = new LinkedHashMap<>();
    /** The video topics that have had no key frame yet, each with its format and the count of its messages so far. */
    private final Map<String, Waiting> waiting = new LinkedHashMap<>();

    private final Set<String> topicsWithFrames = new HashSet<>();
    private final Deque<SourceFrame> ready = new ArrayDeque<>();

    private record Waiting(String format, long messages) {
        String explain() {
            return "none of its " + messages + " messages, in the format '" + format
                    + "', is an H.264 or H.265 key frame with its parameter sets (SPS and PPS)";
        }
    }

    /**
     * Starts with no topics.
     *
     * @param cameraOf gives the same camera each time that it is asked about a topic
     * @param faults takes a topic, and why some of its video gave no frames
     */
    RosCameras(Function<String, CameraSpec> cameraOf, BiConsumer<String, String> faults) {
        this.cameraOf = cameraOf;
        this.faults = faults;
        images = new RosFrames(cameraOf);
    }

    /** Takes a topic's next message. {@code recorded} is null if the message is live. */
    void add(String topic, RosMessage message, @Nullable MessageTimes recorded) throws RosFormatException {
        RosOrigin origin = new RosOrigin(
                message.header(), recorded, recorded == null ? TimeSource.wallClockNs() : recorded.logNs());
        videos.values().forEach(video -> video.advanceTo(origin.receivedNs()));
        if (message instanceof RosMessage.CompressedVideo video) {
            addVideo(topic, video.format(), video.data(), origin);
        } else if (message instanceof RosMessage.CompressedImage image && isVideo(image)) {
            addVideo(topic, image.format(), image.data(), origin);
        } else {
            addImage(topic, message, origin);
        }
    }

    /** Whether a message is part of a video stream. Some drivers publish that as {@code sensor_msgs/CompressedImage}. */
    static boolean isVideo(RosMessage message) {
        return (message instanceof RosMessage.CompressedVideo video && RosVideo.hasStartCode(video.data()))
                || (message instanceof RosMessage.CompressedImage image && RosVideo.hasStartCode(image.data()));
    }

    private void addImage(String topic, RosMessage image, RosOrigin origin) throws RosFormatException {
        SourceFrame frame = images.toFrame(topic, image, origin);
        if (frame != null) {
            give(topic, frame);
        }
    }

    private void addVideo(String topic, String format, byte[] data, RosOrigin origin) throws RosFormatException {
        if (data.length == 0) {
            return;
        } else if (data.length > 1 && data[0] == (byte) 0xFF && data[1] == (byte) 0xD8) {
            // Motion JPEG.
            addImage(topic, new RosMessage.CompressedImage(origin.header(), "jpeg", data), origin);
            return;
        } else if (!RosVideo.hasStartCode(data)) {
            throw new RosFormatException("its video, in the format '" + format
                    + "', cannot be read; it must be H.264 or H.265 with start codes (Annex B)");
        }
        RosVideo video = videos.get(topic);
        VideoCodec declared = RosVideo.declaredCodec(data).orElse(null);
        if (declared != null && (video == null || video.codec() != declared)) {
            video = startVideo(topic, declared, origin.recorded() == null);
        }
        if (video != null) {
            video.add(data, origin);
        }
        if (video == null || !video.sawKeyFrame()) {
            Waiting passed = waiting.merge(
                    topic, new Waiting(format, 1), (before, one) -> new Waiting(format, before.messages() + 1));
            if (origin.recorded() == null && passed.messages() == LIVE_MESSAGES_BEFORE_WARNING) {
                faults.accept(topic, passed.explain() + "; still waiting for one");
            }
        } else if (waiting.containsKey(topic)) {
            LOG.info(
                    "{} starts at its first key frame; the {} messages before it cannot be decoded",
                    topic,
                    waiting.remove(topic).messages());
        }
    }

    private RosVideo startVideo(String topic, VideoCodec codec, boolean live) {
        try (RosVideo earlier = videos.remove(topic)) {
            if (earlier != null) {
                earlier.finish();
            }
        }
        CameraSpec camera = cameraOf.apply(topic);
        Consumer<SourceFrame> frames = frame -> give(topic, frame);
        RosVideo video = new RosVideo(
                codec,
                camera.format() == FrameFormat.JPEG
                        ? new RosVideoJpegs(camera, codec, frames, reason -> faults.accept(topic, reason))
                        : new RosVideoPackets(camera, codec, live, frames));
        videos.put(topic, video);
        return video;
    }

    private void give(String topic, SourceFrame frame) {
        topicsWithFrames.add(topic);
        ready.add(frame);
    }

    /** Makes the frames that are still held back ready, since no more messages will come. */
    void finish() {
        videos.values().forEach(RosVideo::finish);
        waiting.forEach((topic, passed) -> faults.accept(topic, passed.explain()));
        waiting.clear();
    }

    /** The next frame, if one is ready. */
    @Nullable
    SourceFrame poll() {
        return ready.poll();
    }

    boolean gaveFrames(String topic) {
        return topicsWithFrames.contains(topic);
    }

    @Override
    public void close() {
        videos.values().forEach(RosVideo::close);
        videos.clear();
    }
}
