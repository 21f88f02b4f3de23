package dev.saccade.ingest.source;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.DepthReducer;
import dev.saccade.media.video.Ffmpeg;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVFrameSideData;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;

/** Turns a decoded frame into the JPEG of what a player would show: sRGB, square pixels, the right way up. */
final class DisplayConverter implements AutoCloseable {
    /** Players take an untagged picture of this many lines or more to have HD colours. */
    private static final int HD_LINES = 720;

    private final SwsContext scaler = sws_alloc_context();
    private final AVFrame bgr = av_frame_alloc();
    private final Mat transposed = new Mat();
    private final DepthReducer reducer = new DepthReducer(new BitDepth());

    byte[] toJpeg(AVFrame decoded, double pixelAspect) {
        decoded.flags(decoded.flags() & ~AVFrame.AV_FRAME_FLAG_INTERLACED);
        AVFrame frame;
        try {
            frame = reducer.reduce(decoded);
        } catch (BadImageException e) {
            throw new SourceException(String.valueOf(e.getMessage()), e);
        }
        // Bounded, so that a wild ratio in a header cannot ask for a huge picture.
        double aspect = Math.max(0.25, Math.min(4, pixelAspect));
        av_frame_unref(bgr);
        bgr.format(AV_PIX_FMT_BGR24)
                .width(aspect > 1.01 ? (int) Math.round(frame.width() * aspect) : frame.width())
                .height(aspect < 0.99 ? (int) Math.round(frame.height() / aspect) : frame.height());
        if (frame.colorspace() == AVCOL_SPC_UNSPECIFIED && frame.height() >= HD_LINES) {
            frame.colorspace(AVCOL_SPC_BT709);
        }
        if (DepthReducer.isHdr(frame)) {
            bgr.color_trc(AVCOL_TRC_BT709).color_primaries(AVCOL_PRI_BT709);
            scaler.intent(SWS_INTENT_PERCEPTUAL);
        }
        int result = sws_scale_frame(scaler, bgr, frame);
        if (result < 0) {
            throw new SourceException(Ffmpeg.errorText(result));
        }
        try (Mat image = new Mat(bgr.height(), bgr.width(), opencv_core.CV_8UC3, bgr.data(0), bgr.linesize(0))) {
            AVFrameSideData display = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
            return ImageCodec.encodeJpeg(display == null ? image : turn(image, new IntPointer(display.data())));
        }
    }

    /** The display matrix takes (x, y) to (m0 x + m3 y, m1 x + m4 y), so its signs give every turn and mirror. */
    private Mat turn(Mat image, IntPointer matrix) {
        boolean sideways = Math.abs(matrix.get(1)) > Math.abs(matrix.get(0));
        boolean mirrorX = matrix.get(sideways ? 3 : 0) < 0;
        boolean mirrorY = matrix.get(sideways ? 1 : 4) < 0;
        Mat turned = sideways ? transposed : image;
        if (sideways) {
            opencv_core.transpose(image, transposed);
        }
        if (mirrorX || mirrorY) {
            opencv_core.flip(turned, turned, mirrorX && mirrorY ? -1 : mirrorX ? 1 : 0);
        }
        return turned;
    }

    @Override
    public void close() {
        sws_free_context(scaler);
        av_frame_free(bgr);
        transposed.close();
        reducer.close();
    }
}
