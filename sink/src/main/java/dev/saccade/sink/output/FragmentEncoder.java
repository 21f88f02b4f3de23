package dev.saccade.sink.output;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avformat.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.video.Ffmpeg;
import dev.saccade.media.video.FfmpegLog;
import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import dev.saccade.sink.h264.H264Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.javacpp.BytePointer;

/**
 * Encodes frames as H.264, and packs them in memory as fragments of an MP4 file. Encoders of one size make the same
 * header and start with a key frame, so one can continue the file of another.
 */
final class FragmentEncoder {
    static final int TICKS_PER_SECOND = 90_000;
    /** For frames with no usable capture time. */
    static final int NOMINAL_FRAME_RATE = 30;

    private final FrameSize size;
    private final H264Encoder encoder;
    private final byte[] parameterSets;
    private final List<Frame> frames = new ArrayList<>();
    private long bufferedBytes;

    private record Frame(H264Encoder.Packet packet, long startTicks, long durationTicks) {}

    /**
     * Part of an MP4 file.
     *
     * @param header what the file starts with: its {@code ftyp} and {@code moov} boxes
     * @param body a {@code moof} and an {@code mdat} box
     */
    record Fragment(byte[] header, byte[] body) {}

    /** Both sides must be even. */
    FragmentEncoder(FrameSize size, YuvMatrix matrix) {
        FfmpegLog.printAtMost(AV_LOG_FATAL);
        this.size = size;
        encoder = new H264Encoder(size.width(), size.height(), matrix);
        parameterSets = encoder.parameterSets();
    }

    /** A hash of the H.264 parameter sets. Fragments of two encoders can share a file only if it is the same. */
    int parametersHash() {
        return Arrays.hashCode(parameterSets);
    }

    /** Encodes a frame of the encoder's size and matrix, in limited range. */
    void encode(YuvImage image, long startTicks, long durationTicks) {
        H264Encoder.Packet packet = encoder.encode(image, startTicks);
        frames.add(new Frame(packet, startTicks, durationTicks));
        bufferedBytes += packet.data().length;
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
            frames.clear();
            bufferedBytes = 0;
        }
    }

    /** Writes a whole MP4 file of one fragment, and returns the length of its header. */
    private int mux(AVFormatContext muxer, int number) throws IOException {
        AVStream stream = avformat_new_stream(muxer, null);
        stream.time_base().num(1).den(TICKS_PER_SECOND);
        // The muxer frees this, and may read the padding.
        BytePointer extradata = new BytePointer(av_mallocz((long) parameterSets.length + AV_INPUT_BUFFER_PADDING_SIZE));
        stream.codecpar()
                .codec_type(AVMEDIA_TYPE_VIDEO)
                .codec_id(AV_CODEC_ID_H264)
                .width(size.width())
                .height(size.height())
                .extradata(extradata.put(parameterSets))
                .extradata_size(parameterSets.length);
        AVDictionary options = new AVDictionary(null);
        av_dict_set(options, "movflags", "empty_moov+default_base_moof+frag_custom+frag_discont+skip_trailer", 0);
        av_dict_set(options, "fragment_index", String.valueOf(number), 0);
        // With frag_discont, this keeps the fragment's own timestamps, which FFmpeg would otherwise start at zero.
        av_dict_set(options, "avoid_negative_ts", "disabled", 0);
        int result = avformat_write_header(muxer, options);
        av_dict_free(options);
        check(result);
        int headerBytes = (int) avio_tell(muxer.pb());
        for (Frame frame : frames) {
            write(muxer, frame);
        }
        check(av_write_trailer(muxer));
        return headerBytes;
    }

    /** The muxer keeps a time base as fine as ours, so times need no conversion. */
    private static void write(AVFormatContext muxer, Frame frame) throws IOException {
        AVPacket packet = av_packet_alloc();
        try {
            check(av_new_packet(packet, frame.packet().data().length));
            packet.data().put(frame.packet().data());
            packet.pts(frame.startTicks())
                    .dts(frame.startTicks())
                    .duration(frame.durationTicks())
                    .flags(frame.packet().keyFrame() ? AV_PKT_FLAG_KEY : 0);
            check(av_write_frame(muxer, packet));
        } finally {
            av_packet_free(packet);
        }
    }

    private static void check(int result) throws IOException {
        if (result < 0) {
            throw new IOException("cannot encode the overlay video: " + Ffmpeg.errorText(result));
        }
    }
}
