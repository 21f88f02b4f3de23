package dev.saccade.media.video;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avutil.av_strerror;

/** FFmpeg's error codes. */
public final class Ffmpeg {
    private Ffmpeg() {}

    /** FFmpeg's description of a negative return value. */
    public static String errorText(int code) {
        byte[] text = new byte[256];
        av_strerror(code, text, text.length);
        return new String(text, UTF_8).trim();
    }
}
