package dev.saccade.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.video.Ffmpeg;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/** An H.264 video in fragmented MP4, which plays up to its last second however the writing ends. */
final class VideoFile implements AutoCloseable {
    /** A larger frame is scaled down: this is for looking at, and 4K would take more time than the masks. */
    private static final int MOST_SIDE = 1920;
    /** The encoder's least. */
    private static final int LEAST_SIDE = 16;

    private static final int TICKS_A_SECOND = 90_000;
    /** For rate control, and for frames with no usable time. */
    private static final int USUAL_RATE = 30;
    /** A longer gap, as when a camera was away, is closed up. */
    private static final long LONGEST_GAP_TICKS = 5L * TICKS_A_SECOND;
    /** Flat colour over video looks clean at a quarter of a bit a pixel. */
    private static final double BITS_A_PIXEL = 0.25;

    private final Path path;
    private final AVFormatContext format = new AVFormatContext(null);
    private final AVCodecContext encoder;
    private final AVStream stream;
    private final SwsContext scaler = sws_alloc_context();
    private final AVFrame bgr = av_frame_alloc();
    private final AVFrame yuv = av_frame_alloc();
    private final AVPacket packet = av_packet_alloc();
    private long lastNs = -1;
    private long ticks = -1;
    private long period = TICKS_A_SECOND / USUAL_RATE;

    /** Frames of any other size are scaled to the first one's. */
    VideoFile(Path path, int width, int height) throws IOException {
        this.path = path;
        av_log_set_level(Math.min(av_log_get_level(), AV_LOG_FATAL));
        double scale = Math.min(1, (double) MOST_SIDE / Math.max(width, height));
        encoder = avcodec_alloc_context3(avcodec_find_encoder_by_name("libopenh264"));
        encoder.width(even(width * scale))
                .height(even(height * scale))
                .pix_fmt(AV_PIX_FMT_YUV420P)
                .color_range(AVCOL_RANGE_MPEG)
                .colorspace(AVCOL_SPC_BT709);
        encoder.bit_rate((long) (BITS_A_PIXEL * USUAL_RATE * encoder.width() * encoder.height()))
                .gop_size(USUAL_RATE)
                .thread_count(1)
                .flags(AV_CODEC_FLAG_GLOBAL_HEADER);
        encoder.time_base().num(1).den(TICKS_A_SECOND);
        encoder.framerate().num(USUAL_RATE).den(1);
        check(avcodec_open2(encoder, null, (PointerPointer<?>) null));

        check(avformat_alloc_output_context2(format, null, "mp4", (String) null));
        stream = avformat_new_stream(format, null).time_base(encoder.time_base());
        check(avcodec_parameters_from_context(stream.codecpar(), encoder));
        AVIOContext file = new AVIOContext(null);
        try (BytePointer url = new BytePointer("file:" + path.toAbsolutePath(), UTF_8)) {
            check(avio_open(file, url, AVIO_FLAG_WRITE));
        }
        format.pb(file);
        AVDictionary options = new AVDictionary(null);
        av_dict_set(options, "movflags", "empty_moov+default_base_moof", 0);
        av_dict_set(options, "frag_duration", "1000000", 0);
        av_dict_set(options, "flush_packets", "1", 0);
        int written = avformat_write_header(format, options);
        av_dict_free(options);
        check(written);
    }

    private static int even(double side) {
        return Math.max(LEAST_SIDE, 2 * (int) Math.round(side / 2));
    }

    /** Adds a BGR frame, timed by when it was captured if that is known. */
    void add(Mat image, @Nullable Long captureNs) throws IOException {
        long gap = captureNs == null || lastNs < 0 ? 0 : Math.round((captureNs - lastNs) / 1e9 * TICKS_A_SECOND);
        period = gap > 0 && gap <= LONGEST_GAP_TICKS ? gap : period;
        ticks = ticks < 0 ? 0 : ticks + period;
        lastNs = Objects.requireNonNullElse(captureNs, -1L);

        bgr.format(AV_PIX_FMT_BGR24)
                .width(image.cols())
                .height(image.rows())
                .data(0, image.data())
                .linesize(0, 3 * image.cols());
        av_frame_unref(yuv);
        yuv.format(encoder.pix_fmt())
                .width(encoder.width())
                .height(encoder.height())
                .color_range(encoder.color_range())
                .colorspace(encoder.colorspace());
        check(sws_scale_frame(scaler, yuv, bgr));
        encode(yuv.pts(ticks));
    }

    private void encode(@Nullable AVFrame frame) throws IOException {
        check(avcodec_send_frame(encoder, frame));
        while (avcodec_receive_packet(encoder, packet) >= 0) {
            av_packet_rescale_ts(packet.duration(period), encoder.time_base(), stream.time_base());
            check(av_interleaved_write_frame(format, packet));
        }
    }

    private void check(int result) throws IOException {
        if (result < 0) {
            throw new IOException(path + ": " + Ffmpeg.errorText(result));
        }
    }

    @Override
    public void close() throws IOException {
        try {
            encode(null);
            check(av_write_trailer(format));
        } finally {
            avio_close(format.pb());
            avformat_free_context(format);
            avcodec_free_context(encoder);
            sws_free_context(scaler);
            av_frame_free(bgr);
            av_frame_free(yuv);
            av_packet_free(packet);
        }
    }
}
