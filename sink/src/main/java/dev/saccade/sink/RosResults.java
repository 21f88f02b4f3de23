package dev.saccade.sink;

import dev.saccade.media.ImageCodec;
import dev.saccade.ros.RosHeader;
import dev.saccade.ros.RosMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.opencv_core.Mat;

/** A result as the ROS messages that Nav2 and Foxglove read. A workspace for one thread. */
final class RosResults implements AutoCloseable {
    private final Overlay overlay = new Overlay();
    private final Mat grey = new Mat();
    /** A ROS name allows few characters, so two cameras could come to the same one. */
    private final Map<String, String> namespaces = new HashMap<>();

    /** A message and where it goes. Only the class names are latched. */
    record Outgoing(String topic, RosMessage message) {
        boolean latched() {
            return message instanceof RosMessage.LabelInfo;
        }

        /** False for class names that have gone out before; {@code sent} keeps track, by topic. */
        boolean isNews(Map<String, List<String>> sent) {
            return !(message instanceof RosMessage.LabelInfo info)
                    || !info.classes().equals(sent.put(topic, info.classes()));
        }
    }

    /** The class names, the mask, the confidence and the overlay, as far as the result has them. */
    List<Outgoing> of(Result result) {
        List<Outgoing> messages = new ArrayList<>();
        if (result.mask() == null) {
            return messages;
        }
        String namespace = namespace(result.timings().camera());
        // Nav2 pairs a mask with its point cloud by these, so they are the source's own.
        RosHeader header = new RosHeader(
                Objects.requireNonNullElse(result.headers().captureNs(), result.publishedMs() * 1_000_000),
                Objects.requireNonNullElse(
                        result.headers().frameId(), result.timings().camera()));
        if (result.classes() != null) {
            messages.add(new Outgoing(
                    namespace + "/label_info",
                    new RosMessage.LabelInfo(header, result.classes().names())));
        }
        mono8(header, result.mask()).ifPresent(image -> messages.add(new Outgoing(namespace + "/mask", image)));
        result.confidence()
                .get()
                .flatMap(png -> mono8(header, png))
                .ifPresent(image -> messages.add(new Outgoing(namespace + "/confidence", image)));
        Mat tinted = overlay.draw(result);
        if (tinted != null) {
            messages.add(new Outgoing(
                    namespace + "/overlay/compressed",
                    new RosMessage.CompressedImage(header, "jpeg", ImageCodec.encodeJpeg(tinted))));
        }
        return messages;
    }

    private String namespace(String camera) {
        if (!namespaces.containsKey(camera)) {
            String wanted = "/saccade/"
                    + Arrays.stream(camera.split("/", -1))
                            .map(part -> part.replaceAll("[\\W_]+", "_").replaceAll("^_|_$", ""))
                            .filter(part -> !part.isEmpty())
                            .map(part -> part.matches("\\d.*") ? "camera_" + part : part)
                            .reduce((one, other) -> one + "/" + other)
                            .orElse("camera");
            String name = wanted;
            for (int copy = 2; namespaces.containsValue(name); copy++) {
                name = wanted + "_" + copy;
            }
            namespaces.put(camera, name);
        }
        return namespaces.get(camera);
    }

    private Optional<RosMessage> mono8(RosHeader header, byte[] png) {
        if (!ImageCodec.decodeGrey(png, grey)) {
            return Optional.empty();
        }
        byte[] pixels = new byte[grey.rows() * grey.cols()];
        try (BytePointer data = grey.data()) {
            data.get(pixels);
        }
        return Optional.of(new RosMessage.Image(header, grey.rows(), grey.cols(), "mono8", false, grey.cols(), pixels));
    }

    @Override
    public void close() {
        overlay.close();
        grey.close();
    }
}
