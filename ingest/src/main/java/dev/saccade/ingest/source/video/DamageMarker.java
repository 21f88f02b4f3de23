package dev.saccade.ingest.source.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.AV_PICTURE_TYPE_I;

import dev.saccade.media.video.AccessUnit;
import dev.saccade.media.video.FrameNumChecker;
import dev.saccade.media.video.VideoCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/** Says which of a {@link DecodedVideoSource}'s pictures FFmpeg has patched up: those from a loss to the next key frame. */
final class DamageMarker implements AutoCloseable {
    /** A key frame that is not intra-coded only starts a gradual refresh, which is complete by the next one. */
    private static final int KEY_FRAMES_TO_REFRESH = 2;

    /** Null unless the video is H.264, which can lose a whole frame without the decoder saying so. */
    private final @Nullable PacketParser parser;

    private final FrameNumChecker frameNums = new FrameNumChecker();
    /** Any pointer but null. As a packet's {@code opaque}, it reaches the packet's picture. */
    private final Pointer mark;

    private boolean lossSinceKeyPacket;
    private int keyFramesUntilWhole;

    DamageMarker(AVCodecParameters video, AVCodecContext decoder) {
        parser = video.codec_id() == AV_CODEC_ID_H264 ? new PacketParser(VideoCodec.H264, video) : null;
        decoder.flags(decoder.flags() | AV_CODEC_FLAG_COPY_OPAQUE);
        mark = decoder;
    }

    /** Takes the next packet before the decoder does. */
    void note(AVPacket packet) {
        lossSinceKeyPacket &= (packet.flags() & AV_PKT_FLAG_KEY) == 0;
        lossSinceKeyPacket |= followsMissingFrame(packet) || (packet.flags() & AV_PKT_FLAG_CORRUPT) != 0;
        packet.opaque(lossSinceKeyPacket ? mark : null);
    }

    /** Notes that the decoder has refused the last packet. */
    void noteRefusal() {
        lossSinceKeyPacket = true;
    }

    private boolean followsMissingFrame(AVPacket packet) {
        if (parser == null) {
            return false;
        }
        AVPacket copy = av_packet_clone(packet);
        try {
            return parser.convert(copy)
                    && parser.parse(copy)
                            .map(parsed -> frameNums.advance(AccessUnit.of(VideoCodec.H264, parsed.data())) > 0)
                            .orElse(false);
        } finally {
            av_packet_free(copy);
        }
    }

    /** Takes the next picture in display order. */
    boolean isDamaged(AVFrame picture) {
        if (picture.opaque() != null
                || picture.decode_error_flags() != 0
                || (picture.flags() & AVFrame.AV_FRAME_FLAG_CORRUPT) != 0) {
            keyFramesUntilWhole = KEY_FRAMES_TO_REFRESH;
        } else if ((picture.flags() & AVFrame.AV_FRAME_FLAG_KEY) != 0) {
            keyFramesUntilWhole = picture.pict_type() == AV_PICTURE_TYPE_I ? 0 : Math.max(0, keyFramesUntilWhole - 1);
        }
        return keyFramesUntilWhole > 0;
    }

    @Override
    public void close() {
        if (parser != null) {
            parser.close();
        }
    }
}
