package dev.saccade.ros;

import java.util.Map;

/** {@code std_msgs/Header}. */
public record RosHeader(long stampNs, String frameId) {
    static final String DEFINITION =
            RosMessage.part("std_msgs/Header", "builtin_interfaces/Time stamp", "string frame_id")
                    + RosMessage.part("builtin_interfaces/Time", "int32 sec", "uint32 nanosec");
    private static final long BILLION = 1_000_000_000;

    static RosHeader read(CdrReader in) throws RosFormatException {
        return new RosHeader(in.int32() * BILLION + Integer.toUnsignedLong(in.int32()), in.string());
    }

    Bytes toCdr() {
        return Bytes.cdr()
                .aligned(Math.floorDiv(stampNs, BILLION), 4)
                .aligned(Math.floorMod(stampNs, BILLION), 4)
                .cdrText(frameId);
    }

    Map<String, Object> toFields() {
        Map<String, Long> stamp =
                Map.of("sec", Math.floorDiv(stampNs, BILLION), "nanosec", Math.floorMod(stampNs, BILLION));
        return Map.of("stamp", stamp, "frame_id", frameId);
    }
}
