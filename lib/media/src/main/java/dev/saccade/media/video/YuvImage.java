package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.BadImageException;
import java.util.Objects;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.jspecify.annotations.Nullable;

/**
 * An upright 8-bit YUV 4:2:0 image with even sides, in native memory that closing frees. Plane 0 is Y; planes 1 and 2
 * are U and V, with half the width and height. It can be filled again and again, by one thread.
 */
public final class YuvImage implements AutoCloseable {
    /** Suits the widest vectors. */
    private static final int ROW_ALIGNMENT = 64;

    private final AVFrame frame = av_frame_alloc();
    private final AVFrame bgrView = av_frame_alloc();
    private final SwsContext converter = sws_alloc_context();
    private YuvMatrix matrix = YuvMatrix.BT709;

    /** Gives it a size and a meaning; its samples are then undefined. */
    void reset(int width, int height, YuvMatrix newMatrix, boolean fullRange) {
        if (width % 2 != 0 || height % 2 != 0) {
            throw new IllegalArgumentException("a YUV image's sides must be even, not " + width + "x" + height);
        }
        if (frame.width() != width || frame.height() != height) {
            av_frame_unref(frame);
            check(av_frame_get_buffer(
                    frame.format(AV_PIX_FMT_YUV420P).width(width).height(height), ROW_ALIGNMENT));
        }
        matrix = newMatrix;
        frame.colorspace(matrix.codePoint()).color_range(fullRange ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG);
    }

    /** Converts a BGR image, to limited range and with this matrix; BT.709 if that is null. */
    public void setFromBgr(Mat bgr, @Nullable YuvMatrix wanted) {
        reset(bgr.cols(), bgr.rows(), Objects.requireNonNullElse(wanted, YuvMatrix.BT709), false);
        bgrView.format(AV_PIX_FMT_BGR24)
                .width(bgr.cols())
                .height(bgr.rows())
                .data(0, bgr.data())
                .linesize(0, (int) bgr.step());
        check(sws_scale_frame(converter, frame, bgrView));
    }

    private static void check(int result) {
        if (result < 0) {
            throw new BadImageException("the picture cannot be converted to YUV: " + Ffmpeg.errorText(result));
        }
    }

    /** In pixels. */
    public int width() {
        return frame.width();
    }

    /** In pixels. */
    public int height() {
        return frame.height();
    }

    /** How its samples stand for colours. */
    public YuvMatrix matrix() {
        return matrix;
    }

    /** Whether black to white is 0 to 255, and not 16 to 235. */
    public boolean isFullRange() {
        return frame.color_range() == AVCOL_RANGE_JPEG;
    }

    /** A plane's memory, until the image is filled again. The caller closes it. */
    public Mat view(int plane) {
        return new Mat(
                rows(plane),
                plane == 0 ? width() : width() / 2,
                opencv_core.CV_8UC1,
                frame.data(plane),
                frame.linesize(plane));
    }

    private int rows(int plane) {
        return plane == 0 ? height() : height() / 2;
    }

    /** The same memory for an encoder, which must not keep it. */
    public AVFrame frame() {
        return frame;
    }

    @Override
    public void close() {
        av_frame_free(frame);
        av_frame_free(bgrView);
        sws_free_context(converter);
    }
}
