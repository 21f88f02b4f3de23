package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avcodec.*;
import static org.bytedeco.ffmpeg.global.avutil.*;

import dev.saccade.media.ImageHeader;
import java.util.ArrayList;
import java.util.List;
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

    private static final int LARGE_PIXELS = 960 * 720;

    private static final String ENCODER_VERSION = "x264_build";

    private static final ThreadLocal<CodecContext> SENDING = new ThreadLocal<>();
    /**
     * FFmpeg calls this for each picture that it starts. So damage is known when a packet is decoded, and not only when
     * its picture comes out, which may be after pictures that refer to it. JavaCPP has room for few callbacks, so all
     * decoders share one.
     */
    private static final AVCodecContext.Get_buffer2_AVCodecContext_AVFrame_int ALLOCATOR =
            new AVCodecContext.Get_buffer2_AVCodecContext_AVFrame_int() {
                @Override
                public int call(AVCodecContext decoder, AVFrame picture, int flags) {
                    int result = avcodec_default_get_buffer2(decoder, picture, flags);
                    CodecContext sending = SENDING.get();
                    if (result >= 0 && sending != null) {
                        sending.noteBuffer(picture);
                    }
                    return result;
                }
            };

    private final AVCodecContext context;
    private final AVPacket packet = av_packet_alloc();
    private final AVFrame frame = av_frame_alloc();
    /** The H.264 pictures that the present packet has started. They are the decoder's, and last as long as it does. */
    private final List<AVFrame> started = new ArrayList<>();
    /** The pixels of the present H.265 packet's picture. */
    private final AVFrame current = av_frame_alloc();
    /** Those of the H.265 picture that was decoded before it. */
    private final AVFrame previous = av_frame_alloc();

    private boolean fills;

    /**
     * How decoding a packet went.
     *
     * @param error FFmpeg's code, or 0
     * @param hole whether part of its picture could not be decoded
     */
    record Outcome(int error, boolean hole) {}

    CodecContext(VideoCodec codec) {
        context = avcodec_alloc_context3(avcodec_find_decoder(codec.ffmpegId()));
        // Pictures that lack a reference frame then come out with a flag, and so can be accounted for.
        context.flags(context.flags() | AV_CODEC_FLAG_OUTPUT_CORRUPT)
                .max_pixels(ImageHeader.MAX_PIXELS)
                .log_level_offset(SILENT)
                .get_buffer2(ALLOCATOR)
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

    /** Makes pictures come out at their coded size, and not cropped. */
    void keepMargins() {
        context.apply_cropping(0);
    }

    int heldBack() {
        return context.has_b_frames();
    }

    /** The version of x264 that the stream has named, whose faults FFmpeg allows for; or -1. It is named only once. */
    long encoderVersion() {
        long[] version = {-1};
        av_opt_get_int(context.priv_data(), ENCODER_VERSION, 0, version);
        return version[0];
    }

    void setEncoderVersion(long version) {
        av_opt_set_int(context.priv_data(), ENCODER_VERSION, version, 0);
    }

    /**
     * Decodes a packet. The frames that are then due must be taken with {@link #receive} before the next.
     *
     * @param mayHaveHole whether an H.265 picture is to start as a copy of the last one, which then shows wherever the
     *     decoder writes nothing. No hole is reported in that case. The H.264 decoder fills holes by itself
     */
    Outcome send(long id, byte[] data, boolean mayHaveHole) {
        fills = mayHaveHole;
        // The network sees a large picture mostly at half its size or less, where deblocking makes next to no
        // difference. Leaving it out of the frames that nothing refers to does not touch any other. H.265 has no such
        // frames for certain.
        boolean large = context.codec_id() == AV_CODEC_ID_H264 && context.width() * context.height() >= LARGE_PIXELS;
        context.skip_loop_filter(large ? AVDISCARD_NONREF : AVDISCARD_DEFAULT);
        int result = av_new_packet(packet, data.length);
        if (result >= 0) {
            packet.pts(id).data().put(data);
            SENDING.set(this);
            result = avcodec_send_packet(context, packet);
            SENDING.remove();
            av_packet_unref(packet);
        }
        boolean hole = started.stream().anyMatch(picture -> picture.decode_error_flags() != 0)
                || (current.buf(0) != null && UnwrittenPixels.remainIn(current));
        started.clear();
        if (current.buf(0) != null) {
            av_frame_unref(previous);
            av_frame_move_ref(previous, current);
        }
        return new Outcome(Math.min(0, result), hole);
    }

    private void noteBuffer(AVFrame picture) {
        if (context.codec_id() == AV_CODEC_ID_H264) {
            started.add(picture);
        } else if (current.buf(0) == null && av_frame_ref(current, picture) >= 0) {
            // The packet's own picture comes first, and any stand-ins for missing reference frames after it.
            boolean filled = fills && previous.width() == current.width() && av_frame_copy(current, previous) >= 0;
            if (!filled) {
                UnwrittenPixels.stamp(current);
            }
        }
    }

    /** Hands over the frames that are held back. Nothing can be decoded afterwards. */
    void drain(Consumer<AVFrame> frames) {
        avcodec_send_packet(context, null);
        receive(frames);
    }

    /** Hands over each frame that is due. */
    void receive(Consumer<AVFrame> frames) {
        while (avcodec_receive_frame(context, frame) >= 0) {
            frames.accept(frame);
        }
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
        av_frame_free(current);
        av_frame_free(previous);
    }
}
