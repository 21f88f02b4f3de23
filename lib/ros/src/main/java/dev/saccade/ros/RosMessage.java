package dev.saccade.ros;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The ROS 2 messages that Saccade reads or writes. */
public sealed interface RosMessage {
    /** Its header. */
    RosHeader header();

    /** A message of a type that Saccade writes. */
    sealed interface Writable extends RosMessage {
        /** Its type's full name. */
        String type();

        /** Its type's fields, and those of the types within, in the form that rosbag2 stores. */
        String definition();

        /** It in little-endian CDR. */
        byte[] toCdr();

        /** It as rosbridge takes it in JSON. */
        Map<String, Object> toFields();
    }

    /** One type's part of a definition. */
    static String part(String name, String... fields) {
        return "\n" + "=".repeat(80) + "\nMSG: " + name + "\n" + String.join("\n", fields);
    }

    /** {@code sensor_msgs/Image}; {@code step} is the bytes in a row, padding included. */
    record Image(RosHeader header, int height, int width, String encoding, boolean bigEndian, int step, byte[] data)
            implements Writable {
        /** The type's name. */
        public static final String TYPE = "sensor_msgs/msg/Image";

        @Override
        public String type() {
            return TYPE;
        }

        @Override
        public String definition() {
            return "std_msgs/Header header\nuint32 height\nuint32 width\nstring encoding\nuint8 is_bigendian\nuint32 step\nuint8[] data"
                    + RosHeader.DEFINITION;
        }

        @Override
        public byte[] toCdr() {
            return header.toCdr()
                    .aligned(height, 4)
                    .aligned(width, 4)
                    .cdrText(encoding)
                    .number(bigEndian ? 1 : 0, 1)
                    .aligned(step, 4)
                    .cdrBytes(data)
                    .toByteArray();
        }

        @Override
        public Map<String, Object> toFields() {
            return Map.of(
                    "header",
                    header.toFields(),
                    "height",
                    height,
                    "width",
                    width,
                    "encoding",
                    encoding,
                    "is_bigendian",
                    bigEndian ? 1 : 0,
                    "step",
                    step,
                    "data",
                    data);
        }
    }

    /** {@code sensor_msgs/CompressedImage}. */
    record CompressedImage(RosHeader header, String format, byte[] data) implements Writable {
        /** The type's name. */
        public static final String TYPE = "sensor_msgs/msg/CompressedImage";

        @Override
        public String type() {
            return TYPE;
        }

        @Override
        public String definition() {
            return "std_msgs/Header header\nstring format\nuint8[] data" + RosHeader.DEFINITION;
        }

        @Override
        public byte[] toCdr() {
            return header.toCdr().cdrText(format).cdrBytes(data).toByteArray();
        }

        @Override
        public Map<String, Object> toFields() {
            return Map.of("header", header.toFields(), "format", format, "data", data);
        }
    }

    /**
     * {@code foxglove_msgs/CompressedVideo}: one frame of a video stream. An {@code FFMPEGPacket} is read as this too.
     *
     * @param format the publisher's name for its codec or encoder
     */
    record CompressedVideo(RosHeader header, String format, byte[] data) implements RosMessage {}

    /** {@code vision_msgs/LabelInfo}; a class's id is its index, and no threshold is applied. */
    record LabelInfo(RosHeader header, List<String> classes) implements Writable {
        @Override
        public String type() {
            return "vision_msgs/msg/LabelInfo";
        }

        @Override
        public String definition() {
            return "std_msgs/Header header\nvision_msgs/VisionClass[] class_map\nfloat32 threshold"
                    + RosHeader.DEFINITION + part("vision_msgs/VisionClass", "uint16 class_id", "string class_name");
        }

        @Override
        public byte[] toCdr() {
            Bytes out = header.toCdr().aligned(classes.size(), 4);
            for (int id = 0; id < classes.size(); id++) {
                out.aligned(id, 2).cdrText(classes.get(id));
            }
            return out.aligned(Float.floatToIntBits(0), 4).toByteArray();
        }

        @Override
        public Map<String, Object> toFields() {
            return Map.of(
                    "header",
                    header.toFields(),
                    "threshold",
                    0.0,
                    "class_map",
                    IntStream.range(0, classes.size())
                            .mapToObj(id -> Map.of("class_id", id, "class_name", classes.get(id)))
                            .toList());
        }
    }
}
