package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVPixFmtDescriptor;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/** Applies the rule of {@link BitDepth} to one camera's decoded video frames. A workspace for one thread. */
public final class DepthReducer implements AutoCloseable {
    private final BitDepth depth;
    private final SwsContext scaler = sws_alloc_context();
    private final AVFrame sixteenBit = av_frame_alloc();
    private final AVFrame eightBit = av_frame_alloc();

    /** Frames raise {@code depth} as they need. */
    public DepthReducer(BitDepth depth) {
        this.depth = depth;
    }

    /**
     * Returns a grey frame of over 8 bits, or a 16-bit RGB one, in 8 bits; the next call overwrites the result. Any
     * other frame is returned as it is, because YUV, HDR and formats such as 10-bit RGB state their own range.
     *
     * @throws BadImageException if FFmpeg cannot convert the frame
     */
    public AVFrame reduce(AVFrame frame) {
        AVPixFmtDescriptor format = av_pix_fmt_desc_get(frame.format());
        boolean bayer = (format.flags() & AV_PIX_FMT_FLAG_BAYER) != 0;
        int bits = bayer ? av_get_bits_per_pixel(format) : format.comp(0).depth();
        boolean grey = format.nb_components() < 3;
        boolean rgb = (format.flags() & AV_PIX_FMT_FLAG_RGB) != 0;
        boolean floatingPoint = (format.flags() & AV_PIX_FMT_FLAG_FLOAT) != 0;
        if (floatingPoint || isHdr(frame) || !((grey && bits > 8) || (rgb && bits == BitDepth.MAX_BITS))) {
            return frame;
        }
        allocate(sixteenBit, grey ? AV_PIX_FMT_GRAY16LE : AV_PIX_FMT_BGR48LE, frame);
        allocate(eightBit, grey ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_BGR24, frame);
        check(sws_scale_frame(scaler, sixteenBit, frame));
        try (Mat from = view(sixteenBit, opencv_core.CV_16UC(grey ? 1 : 3));
                Mat to = view(eightBit, opencv_core.CV_8UC(grey ? 1 : 3))) {
            // FFmpeg has stretched a format that states its depth, such as gray12, to all 16 bits.
            (bits == BitDepth.MAX_BITS ? depth : new BitDepth(BitDepth.MAX_BITS)).reduce(from, to);
        }
        return eightBit;
    }

    /** Whether a frame has one of the transfer functions of high dynamic range, PQ and HLG. */
    public static boolean isHdr(AVFrame frame) {
        return frame.color_trc() == AVCOL_TRC_SMPTE2084 || frame.color_trc() == AVCOL_TRC_ARIB_STD_B67;
    }

    private static void allocate(AVFrame target, int format, AVFrame like) {
        av_frame_unref(target);
        target.format(format).width(like.width()).height(like.height());
        check(av_frame_copy_props(target, like));
        check(av_frame_get_buffer(target, 0));
    }

    private static Mat view(AVFrame frame, int type) {
        return new Mat(frame.height(), frame.width(), type, frame.data(0), frame.linesize(0));
    }

    private static void check(int result) {
        if (result < 0) {
            throw new BadImageException("a frame cannot be reduced to 8 bits: " + Ffmpeg.errorText(result));
        }
    }

    @Override
    public void close() {
        sws_free_context(scaler);
        av_frame_free(sixteenBit);
        av_frame_free(eightBit);
    }
}
