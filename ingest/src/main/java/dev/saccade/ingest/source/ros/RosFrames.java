package dev.saccade.ingest.source.ros;

import dev.saccade.ingest.source.CameraSpec;
import dev.saccade.ingest.source.FrameSelector;
import dev.saccade.ingest.source.SourceFrame;
import dev.saccade.media.BitDepth;
import dev.saccade.ros.RosFormatException;
import dev.saccade.ros.RosMessage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns ROS messages of still images into frames, a camera for each topic. */
final class RosFrames {
    private static final Logger LOG = LoggerFactory.getLogger(RosFrames.class);
    private static final Set<String> DEPTH = Set.of("16uc1", "16sc1", "32fc1", "64fc1");

    private final Function<String, CameraSpec> cameraOf;
    private final Set<String> depthTopics = new HashSet<>();
    private final Map<String, BitDepth> bitDepthByTopic = new HashMap<>();

    /** {@code cameraOf} gives the same camera each time that it is asked about a topic. */
    RosFrames(Function<String, CameraSpec> cameraOf) {
        this.cameraOf = cameraOf;
    }

    /** The frame, or null for a depth image or one that is not selected. */
    @Nullable
    SourceFrame toFrame(String topic, RosMessage message, RosOrigin origin) throws RosFormatException {
        String format = (message instanceof RosMessage.Image raw
                        ? raw.encoding()
                        : ((RosMessage.CompressedImage) message).format())
                .toLowerCase(Locale.ROOT);
        String encoding = format.replaceFirst("(?s);.*", "").strip();
        if (DEPTH.contains(encoding)
                || format.contains("compresseddepth")
                || (encoding.equals("mono16") && topic.contains("depth"))) {
            if (depthTopics.add(topic)) {
                LOG.info("{} is passed over: it holds depth, not pictures", topic);
            }
            return null;
        }
        CameraSpec camera = cameraOf.apply(topic);
        FrameSelector.Choice choice = camera.selector().next(origin.timeNs(), origin.receivedNs());
        if (!choice.selected()) {
            return null;
        }
        BitDepth bitDepth = bitDepthByTopic.computeIfAbsent(topic, unused -> new BitDepth());
        byte[] image = message instanceof RosMessage.Image raw
                ? RosImages.ofRaw(raw, encoding, bitDepth)
                : RosImages.ofCompressed(((RosMessage.CompressedImage) message).data(), format, encoding, bitDepth);
        return origin.imageFrame(camera.id(), image, choice.number());
    }
}
