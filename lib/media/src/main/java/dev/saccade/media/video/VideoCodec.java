package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_H264;
import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_HEVC;

import java.util.Arrays;
import java.util.Optional;

/** The codecs whose packets travel undecoded. */
public enum VideoCodec {
    /** ITU-T H.264, also called AVC. */
    H264(AV_CODEC_ID_H264),
    /** ITU-T H.265, also called HEVC. */
    H265(AV_CODEC_ID_HEVC);

    private final int ffmpegId;

    VideoCodec(int ffmpegId) {
        this.ffmpegId = ffmpegId;
    }

    /** Its {@code AVCodecID}. */
    public int ffmpegId() {
        return ffmpegId;
    }

    /** The codec with this {@code AVCodecID}, if it is one of these. */
    public static Optional<VideoCodec> ofFfmpegId(int id) {
        return Arrays.stream(values()).filter(codec -> codec.ffmpegId == id).findAny();
    }
}
