package dev.saccade.ingest.source.ros;

import static org.bytedeco.ffmpeg.global.avcodec.av_new_packet;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_free;

import dev.saccade.ingest.source.video.PacketParser;
import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.VideoCodec;
import java.util.Arrays;
import java.util.Optional;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;

/**
 * The H.264 or H.265 stream of one ROS topic, a frame in each message. A recorder or subscriber joins a stream at any
 * moment, so it starts at the first key frame.
 */
final class RosVideo implements AutoCloseable {
    /** A topic that is silent for this long, while others go on, may have stopped for the rest of its recording. */
    private static final long PAUSE_NS = 2_000_000_000;

    private final VideoCodec codec;
    private final PacketParser parser;
    private final Output output;
    private boolean sawKeyFrame;
    private long lastReceivedNs;

    /** One frame. */
    record Packet(PacketParser.Parsed parsed, RosOrigin origin) {}

    /** Makes source frames of the packets, which come in decoding order. */
    interface Output extends AutoCloseable {
        void add(Packet packet);

        /** Gives up the frames that it still holds, since no more packets will come. */
        void finish();

        /** Gives up the frames that need not wait for the next packet, which may be long in coming. */
        default void pause() {}

        @Override
        default void close() {}
    }

    /** Takes over the output. */
    RosVideo(VideoCodec codec, Output output) {
        this.codec = codec;
        this.output = output;
        AVCodecParameters parameters = avcodec_parameters_alloc().codec_id(codec.ffmpegId());
        try {
            parser = new PacketParser(codec, parameters);
        } finally {
            avcodec_parameters_free(parameters);
        }
    }

    /** Whether data begin with a start code, as video in the format of Annex B does and no JPEG or PNG file. */
    static boolean hasStartCode(byte[] data) {
        int zeros = 0;
        while (zeros < data.length && data[zeros] == 0) {
            zeros++;
        }
        return zeros >= 2 && zeros < data.length && data[zeros] == 1;
    }

    /**
     * The codec whose sequence parameter set the data hold, if they hold one. No unit of either codec reads as the
     * other's set. A message's own format string is less use: it may name a codec ({@code hevc}), any of FFmpeg's
     * encoders ({@code libx264}, {@code hevc_nvenc}), or a list ({@code h264;yuv420p;bgr8;bgr8}).
     */
    static Optional<VideoCodec> declaredCodec(byte[] data) {
        return Arrays.stream(VideoCodec.values())
                .filter(codec ->
                        AccessUnit.of(codec, data).first(AccessUnit.Kind.SPS).isPresent())
                .findFirst();
    }

    VideoCodec codec() {
        return codec;
    }

    boolean sawKeyFrame() {
        return sawKeyFrame;
    }

    void add(byte[] data, RosOrigin origin) {
        lastReceivedNs = origin.receivedNs();
        PacketParser.Parsed parsed = parse(data).orElse(null);
        if (parsed == null || (!sawKeyFrame && !parsed.keyFrame())) {
            return;
        }
        sawKeyFrame = true;
        output.add(new Packet(parsed, origin));
    }

    private Optional<PacketParser.Parsed> parse(byte[] data) {
        AVPacket packet = av_packet_alloc();
        try {
            if (av_new_packet(packet, data.length) < 0) {
                throw new OutOfMemoryError("no memory for a packet of " + data.length + " bytes");
            }
            packet.data().put(data);
            return parser.parse(packet);
        } finally {
            av_packet_free(packet);
        }
    }

    /** Notes the time of any topic's message. */
    void advanceTo(long receivedNs) {
        if (receivedNs - lastReceivedNs > PAUSE_NS) {
            output.pause();
        }
    }

    /** Gives up the frames that are still held. */
    void finish() {
        output.finish();
    }

    @Override
    public void close() {
        output.close();
        parser.close();
    }
}
