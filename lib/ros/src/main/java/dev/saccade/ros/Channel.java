package dev.saccade.ros;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topic of a recording.
 *
 * @param encoding of its messages, such as {@code cdr} or {@code json}
 * @param metadata such as its publishers' quality of service
 */
public record Channel(String topic, @Nullable Schema schema, String encoding, Map<String, String> metadata) {
    /** The metadata key under which rosbag2 keeps the quality of service, as YAML. */
    static final String QOS_PROFILES = "offered_qos_profiles";

    /** The name of its messages' type. */
    public String type() {
        return schema == null ? "no schema" : schema.name();
    }
}
