package dev.saccade.ros;

import dev.saccade.ros.RosMessage.CompressedImage;
import dev.saccade.ros.RosMessage.CompressedVideo;
import dev.saccade.ros.RosMessage.Image;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the message types that hold pictures, each as an {@link Image}, {@link CompressedImage} or {@link CompressedVideo}. */
public final class ImageMessages {
    /** What can be read, in words for a user. */
    public static final String SUPPORTED = "sensor_msgs' Image and CompressedImage, and FFMPEGPacket, in CDR;"
            + " and Foxglove's RawImage, CompressedImage and CompressedVideo, in CDR, JSON or Protobuf";

    private static final Pattern STILL_FORMAT = Pattern.compile("(?i)(image/)?(jpe?g|png|webp|avif)");
    /** Middleware may pad a message to a multiple of eight bytes. */
    private static final int MAX_PADDING_BYTES = 7;

    private static final Map<String, Type> TYPES = Map.of(
            "sensor_msgs/Image", Type.IMAGE,
            "sensor_msgs/CompressedImage", Type.COMPRESSED_IMAGE,
            "ffmpeg_image_transport_msgs/FFMPEGPacket", Type.FFMPEG_PACKET,
            "foxglove_msgs/RawImage", Type.FOXGLOVE_RAW_IMAGE,
            "foxglove_msgs/CompressedImage", Type.FOXGLOVE_COMPRESSED_IMAGE,
            "foxglove_msgs/CompressedVideo", Type.FOXGLOVE_COMPRESSED_VIDEO);

    private enum Type {
        IMAGE,
        COMPRESSED_IMAGE,
        FFMPEG_PACKET,
        FOXGLOVE_RAW_IMAGE,
        FOXGLOVE_COMPRESSED_IMAGE,
        FOXGLOVE_COMPRESSED_VIDEO
    }

    private ImageMessages() {}

    /** Whether {@link #read} reads this channel's messages. */
    public static boolean canRead(Channel channel) {
        return typeOf(channel) != null;
    }

    private static @Nullable Type typeOf(Channel channel) {
        // Outside ROS, Foxglove's types are named foxglove.RawImage, or foxglove::RawImage in OMG IDL.
        String name = channel.type().replace("/msg/", "/").replaceFirst("^foxglove(\\.|::)", "foxglove_msgs/");
        boolean readable = switch (channel.encoding()) {
            case "cdr" -> true;
            case "json", "protobuf" -> name.startsWith("foxglove_msgs/");
            default -> false;
        };
        return readable ? TYPES.get(name) : null;
    }

    /** Reads a recording's message. */
    public static RosMessage read(Channel channel, byte[] data) throws RosFormatException {
        Type type = typeOf(channel);
        if (type == null) {
            throw new RosFormatException(channel.type() + " in " + channel.encoding() + " cannot be read");
        }
        return requireFit(
                switch (channel.encoding()) {
                    case "json" -> fromJson(type, FoxgloveJson.parse(data));
                    case "protobuf" -> fromProtobuf(type, new ProtobufFields(data));
                    default -> fromCdr(type, new CdrReader(data));
                });
    }

    /**
     * Reads a CDR message whose type is not known, as rosbridge sends it. The layouts are tried from the strictest
     * test to the loosest.
     */
    public static RosMessage readAnyType(byte[] cdr) throws RosFormatException {
        // These two differ only in the order of width and height, which the length of the data settles.
        for (Type type : new Type[] {Type.IMAGE, Type.FOXGLOVE_RAW_IMAGE}) {
            if (attempt(type, new CdrReader(cdr)) instanceof Image image && fillsItsData(image)) {
                return image;
            }
        }
        CdrReader packet = new CdrReader(cdr);
        if (attempt(Type.FFMPEG_PACKET, packet) instanceof CompressedVideo video
                && packet.remaining() <= MAX_PADDING_BYTES) {
            return video;
        } else if (attempt(Type.IMAGE, new CdrReader(cdr)) instanceof Image image) {
            return image;
        } else if (attempt(Type.COMPRESSED_IMAGE, new CdrReader(cdr)) instanceof CompressedImage image
                && image.format().indexOf(0) < 0) {
            // Foxglove's types have the data first, and data that pass for a string still hold zeros.
            return image;
        } else if (attempt(Type.FOXGLOVE_COMPRESSED_VIDEO, new CdrReader(cdr)) instanceof CompressedVideo video) {
            return STILL_FORMAT.matcher(video.format()).matches()
                    ? new CompressedImage(video.header(), video.format(), video.data())
                    : video;
        }
        throw new RosFormatException("the message is damaged, or is no image or video of a type that can be read");
    }

    /** In planar YUV, rows of colour follow the image's own: half as many bytes again, as many, or twice as many. */
    private static boolean fillsItsData(Image image) {
        int halves = switch (image.encoding().toLowerCase(Locale.ROOT)) {
            case "nv12", "nv21", "i420", "yuv420", "yv12" -> 3;
            case "nv16", "nv61" -> 4;
            case "nv24", "nv42" -> 6;
            default -> 2;
        };
        return (long) image.step() * image.height() * halves / 2 == image.data().length;
    }

    /** Null if the bytes do not fit the type. */
    private static @Nullable RosMessage attempt(Type type, CdrReader in) {
        try {
            return requireFit(fromCdr(type, in));
        } catch (RosFormatException otherType) {
            return null;
        }
    }

    private static RosMessage fromCdr(Type type, CdrReader in) throws RosFormatException {
        // Foxglove's types start with a timestamp and a frame_id, which have the layout of a header.
        RosHeader header = RosHeader.read(in);
        return switch (type) {
            case IMAGE ->
                new Image(header, in.int32(), in.int32(), in.string(), in.uint8() != 0, in.int32(), in.bytes());
            case COMPRESSED_IMAGE -> new CompressedImage(header, in.string(), in.bytes());
            case FFMPEG_PACKET -> {
                // The video itself gives its size, order and key frames, so the other fields are not needed.
                in.skip(Integer.BYTES); // width
                in.skip(Integer.BYTES); // height
                String encoding = in.string();
                in.skip(Long.BYTES); // pts
                in.skip(1); // flags
                in.skip(1); // is_bigendian
                yield new CompressedVideo(header, encoding, in.bytes());
            }
            case FOXGLOVE_RAW_IMAGE -> {
                int width = in.int32();
                yield new Image(header, in.int32(), width, in.string(), false, in.int32(), in.bytes());
            }
            case FOXGLOVE_COMPRESSED_IMAGE, FOXGLOVE_COMPRESSED_VIDEO -> {
                byte[] data = in.bytes();
                yield type == Type.FOXGLOVE_COMPRESSED_VIDEO
                        ? new CompressedVideo(header, in.string(), data)
                        : new CompressedImage(header, in.string(), data);
            }
        };
    }

    private static RosMessage fromJson(Type type, FoxgloveJson json) {
        return switch (type) {
            case FOXGLOVE_RAW_IMAGE -> json.toImage();
            case FOXGLOVE_COMPRESSED_IMAGE -> json.toCompressedImage();
            default -> json.toCompressedVideo();
        };
    }

    /** The field numbers are those of Foxglove's RawImage.proto, CompressedImage.proto and CompressedVideo.proto. */
    private static RosMessage fromProtobuf(Type type, ProtobufFields in) throws RosFormatException {
        long stampNs = in.timeNs(1);
        return switch (type) {
            case FOXGLOVE_RAW_IMAGE ->
                new Image(
                        new RosHeader(stampNs, in.text(7)),
                        in.integer(3),
                        in.integer(2),
                        in.text(4),
                        false,
                        in.integer(5),
                        in.bytes(6));
            case FOXGLOVE_COMPRESSED_IMAGE ->
                new CompressedImage(new RosHeader(stampNs, in.text(4)), in.text(3), in.bytes(2));
            default -> new CompressedVideo(new RosHeader(stampNs, in.text(2)), in.text(4), in.bytes(3));
        };
    }

    private static RosMessage requireFit(RosMessage message) throws RosFormatException {
        if (message instanceof Image image
                && (image.height() < 1
                        || image.width() < 1
                        || image.step() < image.width()
                        || (long) image.step() * image.height() > image.data().length)) {
            throw new RosFormatException("an image of " + image.width() + "x" + image.height() + " with rows of "
                    + image.step() + " bytes has " + image.data().length + " bytes of data");
        }
        return message;
    }
}
