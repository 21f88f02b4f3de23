package dev.saccade.sink.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;

/** Reads a video back with FFmpeg. */
final class DecodedVideo {
    private DecodedVideo() {}

    /** {@code luma} is that of the top left pixel. */
    record Frame(long millis, int luma, boolean key, int width, int height) {}

    static List<Frame> read(Path file) {
        AVFormatContext format = new AVFormatContext(null);
        assertThat(avformat_open_input(format, file.toString(), null, null)).isZero();
        AVStream stream = format.streams(0);
        AVCodecContext decoder = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_H264));
        avcodec_parameters_to_context(decoder, stream.codecpar());
        avcodec_open2(decoder, null, (PointerPointer<?>) null);
        AVPacket packet = av_packet_alloc();
        AVFrame frame = av_frame_alloc();
        List<Frame> frames = new ArrayList<>();
        for (boolean more = true; more; av_packet_unref(packet)) {
            more = av_read_frame(format, packet) >= 0;
            assertThat(avcodec_send_packet(decoder, more ? packet : null)).isZero();
            while (avcodec_receive_frame(decoder, frame) >= 0) {
                frames.add(new Frame(
                        Math.round(1000 * frame.pts() * av_q2d(stream.time_base())),
                        frame.data(0).get(0) & 255,
                        frame.pict_type() == AV_PICTURE_TYPE_I,
                        frame.width(),
                        frame.height()));
            }
        }
        av_frame_free(frame);
        av_packet_free(packet);
        avcodec_free_context(decoder);
        avformat_close_input(format);
        return frames;
    }
}
