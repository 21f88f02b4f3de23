package dev.saccade.ros;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The ROS 2 messages that Saccade reads or writes. */
public sealed interface RosMessage {
    /** Its header. */
    RosHeader header();

    /** Its type's full name. */
    String type();

    /** Its type's fields, and those of the types within, in the form that rosbag2 stores. */
    String definition();

    /** It in little-endian CDR. */
    byte[] toCdr();

    /** It as rosbridge takes it in JSON. */
    Map<String, Object> toFields();

    /** One type's part of a definition. */
    static String part(String name, String... fields) {
        return "\n" + "=".repeat(80) + "\nMSG: " + name + "\n" + String.join("\n", fields);
    }

    /** Whether a type is one of the two that {@link #readImage} reads. */
    static boolean isImage(String type) {
        return type.equals(Image.TYPE) || type.equals(CompressedImage.TYPE);
    }

    /** Reads an image message of this type from CDR. */
    static RosMessage readImage(String type, byte[] cdr) throws RosFormatException {
        CdrReader in = new CdrReader(cdr);
        RosHeader header = RosHeader.read(in);
        if (type.equals(CompressedImage.TYPE)) {
            return new CompressedImage(header, in.string(), in.bytes());
        }
        Image image = new Image(header, in.int32(), in.int32(), in.string(), in.uint8() != 0, in.int32(), in.bytes());
        if (image.height() < 1
                || image.width() < 1
                || image.step() < image.width()
                || (long) image.step() * image.height() > image.data().length) {
            throw new RosFormatException("an image of " + image.width() + "x" + image.height() + " with rows of "
                    + image.step() + " bytes has " + image.data().length + " bytes of data");
        }
        return image;
    }

    /** Reads an image message of either type. A compressed one's format cannot pass for a size that fits its data. */
    static RosMessage readImage(byte[] cdr) throws RosFormatException {
        try {
            return readImage(Image.TYPE, cdr);
        } catch (RosFormatException notRaw) {
            return readImage(CompressedImage.TYPE, cdr);
        }
    }

    /** {@code sensor_msgs/Image}; {@code step} is the bytes in a row, padding included. */
    record Image(RosHeader header, int height, int width, String encoding, boolean bigEndian, int step, byte[] data)
            implements RosMessage {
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
    record CompressedImage(RosHeader header, String format, byte[] data) implements RosMessage {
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

    /** {@code vision_msgs/LabelInfo}; a class's id is its index, and no threshold is applied. */
    record LabelInfo(RosHeader header, List<String> classes) implements RosMessage {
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
