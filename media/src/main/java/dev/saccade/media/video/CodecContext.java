package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.ImageHeader;
import java.util.function.Consumer;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.javacpp.PointerPointer;

/** One of FFmpeg's decoders, on the calling thread. A frame's {@code pts} is the id of the packet that it came from. */
final class CodecContext implements AutoCloseable {
    /** Added to the level of each of the decoder's messages. Its failures are reported as results, and not logged. */
    private static final int SILENT = AV_LOG_TRACE;
    /** The picture being decoded, the one being used, and their tables of motion vectors. */
    private static final int EXTRA_PICTURES = 3;
    /** FFmpeg does not say how many pictures an H.265 stream keeps for reference. Encoders seldom keep more. */
    private static final int USUAL_REFERENCES = 4;

    private static final int LARGE_PIXELS = 1920 * 1080;

    private final AVCodecContext context;
    private final AVPacket packet = av_packet_alloc();
    private final AVFrame frame = av_frame_alloc();

    CodecContext(VideoCodec codec) {
        context = avcodec_alloc_context3(avcodec_find_decoder(codec.ffmpegId()));
        // Pictures that lack a reference frame then come out with a flag, and so can be accounted for.
        context.flags(context.flags() | AV_CODEC_FLAG_OUTPUT_CORRUPT)
                .max_pixels(ImageHeader.MAX_PIXELS)
                .log_level_offset(SILENT)
                .thread_count(1);
        int result = avcodec_open2(context, null, (PointerPointer<?>) null);
        if (result < 0) {
            close();
            throw new IllegalStateException("cannot open the " + codec + " decoder: " + Ffmpeg.errorText(result));
        }
    }

    /** An H.264 stream need not state this, and the decoder would drop a frame each time that it guessed too low. */
    void holdBackAtLeast(int pictures) {
        context.has_b_frames(Math.max(context.has_b_frames(), pictures));
    }

    int heldBack() {
        return context.has_b_frames();
    }

    /** Decodes a packet, and hands over each frame that is then due. Returns FFmpeg's first error code, or 0. */
    int decode(long id, byte[] data, Consumer<AVFrame> frames) {
        // A large picture is used at half its size or less, where deblocking makes no visible difference. Leaving it
        // out of the frames that nothing refers to does not touch any other. H.265 has no such frames for certain.
        boolean large = context.codec_id() == AV_CODEC_ID_H264 && context.width() * context.height() >= LARGE_PIXELS;
        context.skip_loop_filter(large ? AVDISCARD_NONREF : AVDISCARD_DEFAULT);
        int result = av_new_packet(packet, data.length);
        if (result >= 0) {
            packet.pts(id).data().put(data);
            result = avcodec_send_packet(context, packet);
            av_packet_unref(packet);
        }
        int received = receive(frames);
        return result < 0 ? result : received;
    }

    /** Hands over the frames that are held back. Nothing can be decoded afterwards. */
    void drain(Consumer<AVFrame> frames) {
        avcodec_send_packet(context, null);
        receive(frames);
    }

    private int receive(Consumer<AVFrame> frames) {
        int result;
        while ((result = avcodec_receive_frame(context, frame)) >= 0) {
            frames.accept(frame);
        }
        return result == AVERROR_EAGAIN() || result == AVERROR_EOF ? 0 : result;
    }

    /** About how much native memory it holds. */
    long bytes() {
        long picture = Math.max(0, av_image_get_buffer_size(context.pix_fmt(), context.width(), context.height(), 1));
        return picture * (Math.max(USUAL_REFERENCES, context.refs()) + context.has_b_frames() + EXTRA_PICTURES);
    }

    @Override
    public void close() {
        avcodec_free_context(context);
        av_packet_free(packet);
        av_frame_free(frame);
    }
}
