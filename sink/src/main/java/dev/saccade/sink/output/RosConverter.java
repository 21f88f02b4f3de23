package dev.saccade.sink.output;

import dev.saccade.media.ImageCodec;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** Turns results into the ROS messages that Nav2 and Foxglove read. Not thread-safe. */
final class RosConverter implements AutoCloseable {
    /** Later cameras get a hash in their names, which keeps those distinct with nothing to remember. */
    private static final int MAX_REMEMBERED_CAMERAS = 10_000;

    /** A ROS name allows few characters, so two cameras' ids can give the same one; the second is then numbered. */
    private final Map<String, String> namespaceByCamera = new HashMap<>();

    private final Set<String> namespaces = new HashSet<>();
    private @Nullable StillImages stills;

    /** A message and its topic. Only the class names are latched, that is, kept for subscribers that come later. */
    record TopicMessage(String topic, RosMessage.Writable message) {
        boolean latched() {
            return message instanceof RosMessage.LabelInfo;
        }

        /** The memory that the message holds, to within a few hundred bytes. */
        long sizeBytes() {
            int data = message instanceof RosMessage.Image image
                    ? image.data().length
                    : message instanceof RosMessage.CompressedImage compressed ? compressed.data().length : 0;
            return data + 512L;
        }

        /** False for class names that repeat the last ones on their topic. This call updates {@code sent}. */
        boolean needsSending(Map<String, List<String>> sent) {
            return !(message instanceof RosMessage.LabelInfo info)
                    || !info.classes().equals(sent.put(topic, info.classes()));
        }
    }

    /** The class names, the mask, the confidence and the overlay, as far as the result has them. */
    List<TopicMessage> convert(Result result) {
        List<TopicMessage> messages = new ArrayList<>();
        byte[] mask = result.mask();
        if (mask == null) {
            return messages;
        }
        String namespace = namespace(result.timings().camera());
        // Nav2 pairs a mask with its point cloud by these, so they are the source's own.
        RosHeader header = new RosHeader(
                Objects.requireNonNullElse(result.headers().captureNs(), result.publishedMs() * 1_000_000),
                Objects.requireNonNullElse(
                        result.headers().frameId(), result.timings().camera()));
        if (result.classes() != null) {
            messages.add(new TopicMessage(
                    namespace + "/label_info",
                    new RosMessage.LabelInfo(header, result.classes().names())));
        }
        try (Mat labels = new Mat();
                Mat confidence = new Mat()) {
            if (!ImageCodec.decodeGrey(mask, labels)) {
                return messages;
            }
            messages.add(new TopicMessage(namespace + "/mask", mono8(header, labels)));
            if (result.confidence()
                    .get()
                    .filter(png -> ImageCodec.decodeGrey(png, confidence))
                    .isPresent()) {
                messages.add(new TopicMessage(namespace + "/confidence", mono8(header, confidence)));
            }
            result.image()
                    .get()
                    .map(image -> stills().overlayJpeg(image, labels, result.classes()))
                    .ifPresent(jpeg -> messages.add(new TopicMessage(
                            namespace + "/overlay/compressed", new RosMessage.CompressedImage(header, "jpeg", jpeg))));
        }
        return messages;
    }

    private StillImages stills() {
        if (stills == null) {
            stills = new StillImages();
        }
        return stills;
    }

    private String namespace(String camera) {
        String known = namespaceByCamera.get(camera);
        if (known != null) {
            return known;
        }
        String wanted = "/saccade/"
                + Arrays.stream(camera.split("/", -1))
                        .map(part -> part.replaceAll("[\\W_]+", "_").replaceAll("^_|_$", ""))
                        .filter(part -> !part.isEmpty())
                        .map(part -> part.matches("\\d.*") ? "camera_" + part : part)
                        .reduce((one, other) -> one + "/" + other)
                        .orElse("camera");
        if (namespaces.size() >= MAX_REMEMBERED_CAMERAS) {
            return wanted + "_"
                    + UUID.nameUUIDFromBytes(camera.getBytes(StandardCharsets.UTF_8))
                            .toString()
                            .replace("-", "");
        }
        String name = UniqueNames.find(wanted, number -> wanted + "_" + number, namespaces::contains);
        namespaces.add(name);
        namespaceByCamera.put(camera, name);
        return name;
    }

    private static RosMessage.Image mono8(RosHeader header, Mat grey) {
        return new RosMessage.Image(
                header, grey.rows(), grey.cols(), "mono8", false, grey.cols(), ImageCodec.samplesOf(grey));
    }

    @Override
    public void close() {
        if (stills != null) {
            stills.close();
            stills = null;
        }
    }
}
