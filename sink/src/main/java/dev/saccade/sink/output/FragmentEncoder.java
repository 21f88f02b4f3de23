package dev.saccade.sink.output;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.video.Ffmpeg;
import dev.saccade.media.video.FfmpegLog;
import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerPointer;

/**
 * Encodes frames with OpenH264, and packs them in memory as fragments of an MP4 file. Encoders of one size and matrix
 * make the same header and start with a key frame, so one can continue the file of another.
 */
final class FragmentEncoder implements AutoCloseable {
    static final int TICKS_PER_SECOND = 90_000;
    /** For frames with no usable capture time. */
    static final int NOMINAL_FRAME_RATE = 30;
    /** One quantiser for all frames gives the same quality at any frame rate, and spends little on a still scene. */
    private static final int QUANTISER = 28;

    private static final int KEY_FRAME_INTERVAL = 60;

    private final AVCodecContext encoder = avcodec_alloc_context3(avcodec_find_encoder_by_name("libopenh264"));
    private final AVPacket received = av_packet_alloc();
    private final List<AVPacket> packets = new ArrayList<>();
    private long bufferedBytes;

    /**
     * Part of an MP4 file.
     *
     * @param header what the file starts with: its {@code ftyp} and {@code moov} boxes
     * @param body a {@code moof} and an {@code mdat} box
     */
    record Fragment(byte[] header, byte[] body) {}

    /** Both sides must be even and at least 16. */
    FragmentEncoder(FrameSize size, YuvMatrix matrix) throws IOException {
        FfmpegLog.printAtMost(AV_LOG_FATAL);
        encoder.width(size.width())
                .height(size.height())
                .pix_fmt(AV_PIX_FMT_YUV420P)
                .color_range(AVCOL_RANGE_MPEG)
                .color_primaries(AVCOL_PRI_BT709)
                .color_trc(AVCOL_TRC_BT709)
                .colorspace(matrix.codePoint())
                .qmin(QUANTISER)
                .qmax(QUANTISER)
                .gop_size(KEY_FRAME_INTERVAL)
                .thread_count(1)
                .slices(1)
                .flags(AV_CODEC_FLAG_GLOBAL_HEADER);
        encoder.time_base().num(1).den(TICKS_PER_SECOND);
        encoder.framerate().num(NOMINAL_FRAME_RATE).den(1);
        try {
            // The deblocking filter takes a tenth of the time, and at this quantiser is hardly missed.
            check(av_opt_set_int(encoder.priv_data(), "loopfilter", 0, 0));
            check(avcodec_open2(encoder, null, (PointerPointer<?>) null));
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** A hash of the H.264 parameter sets. Fragments of two encoders can share a file only if it is the same. */
    int parametersHash() {
        byte[] parameterSets = new byte[encoder.extradata_size()];
        encoder.extradata().get(parameterSets);
        return Arrays.hashCode(parameterSets);
    }

    /**
     * Encodes a frame of the encoder's size and matrix, in limited range. OpenH264 holds no frame back, so the image
     * may be overwritten afterwards.
     */
    void encode(YuvImage image, long startTicks, long durationTicks) throws IOException {
        check(avcodec_send_frame(encoder, image.frame().pts(startTicks)));
        check(avcodec_receive_packet(encoder, received));
        bufferedBytes += received.size();
        packets.add(av_packet_clone(received.duration(durationTicks)));
    }

    /** The size of the frames that wait for {@link #takeFragment}. */
    long bufferedBytes() {
        return bufferedBytes;
    }

    /** Packs the frames encoded since the last call. {@code number} counts a file's fragments from 1. */
    Fragment takeFragment(int number) throws IOException {
        AVFormatContext muxer = new AVFormatContext(null);
        AVIOContext buffer = new AVIOContext(null);
        BytePointer data = new BytePointer((BytePointer) null);
        check(avformat_alloc_output_context2(muxer, null, "mp4", (String) null));
        try {
            check(avio_open_dyn_buf(buffer));
            int headerBytes;
            int totalBytes;
            try {
                headerBytes = mux(muxer.pb(buffer), number);
            } finally {
                totalBytes = avio_close_dyn_buf(buffer, data);
            }
            Fragment fragment = new Fragment(new byte[headerBytes], new byte[totalBytes - headerBytes]);
            data.get(fragment.header());
            data.getPointer(headerBytes).get(fragment.body());
            return fragment;
        } finally {
            av_free(data);
            avformat_free_context(muxer);
            freePackets();
        }
    }

    /** Writes a whole MP4 file of one fragment, and returns the length of its header. */
    private int mux(AVFormatContext muxer, int number) throws IOException {
        // The muxer keeps a time base as fine as ours, so times need no conversion.
        AVStream stream = avformat_new_stream(muxer, null).time_base(encoder.time_base());
        check(avcodec_parameters_from_context(stream.codecpar(), encoder));
        AVDictionary options = new AVDictionary(null);
        av_dict_set(options, "movflags", "empty_moov+default_base_moof+frag_custom+frag_discont+skip_trailer", 0);
        av_dict_set(options, "fragment_index", String.valueOf(number), 0);
        // With frag_discont, this keeps the fragment's own timestamps, which FFmpeg would otherwise start at zero.
        av_dict_set(options, "avoid_negative_ts", "disabled", 0);
        int result = avformat_write_header(muxer, options);
        av_dict_free(options);
        check(result);
        int headerBytes = (int) avio_tell(muxer.pb());
        for (AVPacket packet : packets) {
            check(av_write_frame(muxer, packet));
        }
        check(av_write_trailer(muxer));
        return headerBytes;
    }

    private void freePackets() {
        packets.forEach(packet -> av_packet_free(packet));
        packets.clear();
        bufferedBytes = 0;
    }

    private static void check(int result) throws IOException {
        if (result < 0) {
            throw new IOException("cannot encode the overlay video: " + Ffmpeg.errorText(result));
        }
    }

    @Override
    public void close() {
        freePackets();
        avcodec_free_context(encoder);
        av_packet_free(received);
    }
}
