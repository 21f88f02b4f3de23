package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.BadImageException;
import java.util.Set;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.MatVector;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/**
 * Shrinks the planes of an 8-bit YUV 4:2:0 frame, which is what cameras send, and converts at most the small result
 * to BGR. A workspace for one thread.
 */
final class YuvShrinker implements AutoCloseable {
    private static final Set<Integer> FORMATS = Set.of(AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVJ420P);

    static {
        // These steps are too short to gain from OpenCV's threads, which would take other cameras' cores.
        opencv_core.setNumThreads(1);
    }

    private final MatVector planes = new MatVector(3);
    /** For each plane, its successive halves. */
    private final MatVector[] halves = {new MatVector(), new MatVector(), new MatVector()};

    private final Mat yuv = new Mat();
    private @Nullable SwsContext scaler;

    static boolean supports(AVFrame frame) {
        return FORMATS.contains(frame.format())
                && YuvMatrix.ofCodePoint(frame.colorspace()).isPresent()
                && !DepthReducer.isHdr(frame);
    }

    static YuvMatrix matrixOf(AVFrame frame) {
        return YuvMatrix.ofCodePoint(frame.colorspace()).orElseThrow();
    }

    private static boolean isFullRange(AVFrame frame) {
        return frame.color_range() == AVCOL_RANGE_JPEG || frame.format() == AV_PIX_FMT_YUVJ420P;
    }

    /** Scales and turns each plane, and keeps the frame's matrix and range. The size is the upright one. */
    void toYuv(AVFrame frame, Orientation orientation, int width, int height, YuvImage into) {
        into.reset(width, height, matrixOf(frame), isFullRange(frame));
        boolean byHalves = frame.width() % width == 0 && Integer.bitCount(frame.width() / width) == 1;
        if (!byHalves && orientation.equals(Orientation.UPRIGHT)) {
            scale(frame, into.frame());
            return;
        }
        Region all = Region.of(frame);
        for (int plane = 0; plane < 3; plane++) {
            try (Mat target = into.view(plane)) {
                if (orientation.equals(Orientation.UPRIGHT)) {
                    shrink(frame, plane, all, target.cols(), target.rows(), target);
                } else {
                    boolean sideways = orientation.isSideways();
                    Mat stored = planes.get(plane);
                    shrink(
                            frame,
                            plane,
                            all,
                            sideways ? target.rows() : target.cols(),
                            sideways ? target.cols() : target.rows(),
                            stored);
                    orientation.apply(stored);
                    stored.copyTo(target);
                }
            }
        }
    }

    /** OpenCV is the quicker at halving, but takes over twice as long as FFmpeg for other ratios, as from 720p. */
    private void scale(AVFrame from, AVFrame to) {
        scaler = sws_getCachedContext(
                scaler,
                from.width(),
                from.height(),
                to.format(),
                to.width(),
                to.height(),
                to.format(),
                SWS_BILINEAR,
                null,
                null,
                (double[]) null);
        if (scaler == null
                || sws_scale(scaler, from.data(), from.linesize(), 0, from.height(), to.data(), to.linesize()) < 0) {
            throw new BadImageException("the picture cannot be scaled to " + to.width() + "x" + to.height());
        }
    }

    void toBgr(AVFrame frame, Region region, int width, int height, Mat into) {
        for (int plane = 0; plane < 3; plane++) {
            shrink(frame, plane, region, width, height, planes.get(plane));
        }
        opencv_core.merge(planes, yuv);
        try (FloatPointer values = new FloatPointer(yuvToBgr(frame));
                Mat matrix = new Mat(3, 4, opencv_core.CV_32FC1, values)) {
            opencv_core.transform(yuv, into, matrix);
        }
    }

    void toLuma(AVFrame frame, int width, int height, Mat into) {
        shrink(frame, 0, Region.of(frame), width, height, into);
    }

    /** Halves a plane, which averages whole pixels quickly, until bilinear scaling can do the rest without aliasing. */
    private void shrink(AVFrame frame, int plane, Region region, int width, int height, Mat into) {
        Region part = plane == 0 ? region : region.scale(0.5, 0.5);
        int columns = part.width();
        int rows = part.height();
        try (Mat whole = new Mat(
                        part.top() + rows,
                        part.left() + columns,
                        opencv_core.CV_8UC1,
                        frame.data(plane),
                        frame.linesize(plane));
                Mat stored = part.in(whole)) {
            Mat from = stored;
            for (int level = 0; columns > 2 * width || rows > 2 * height; level++) {
                columns = Math.max(Math.min(width, columns), (columns + 1) / 2);
                rows = Math.max(Math.min(height, rows), (rows + 1) / 2);
                halves[plane].resize(Math.max(level + 1L, halves[plane].size()));
                from = resize(
                        level == 0 ? stored : halves[plane].get(level - 1L), halves[plane].get(level), columns, rows);
            }
            resize(from, into, width, height);
        }
    }

    private static Mat resize(Mat from, Mat to, int width, int height) {
        try (Size size = new Size(width, height)) {
            opencv_imgproc.resize(from, to, size, 0, 0, opencv_imgproc.INTER_LINEAR);
        }
        return to;
    }

    /** The rows for blue, green and red of the affine map from Y, U, V and 1 (ITU-T H.273, section 8.3). */
    private static float[] yuvToBgr(AVFrame frame) {
        YuvMatrix weights = matrixOf(frame);
        boolean fullRange = isFullRange(frame);
        float luma = fullRange ? 1 : 255f / 219;
        float chroma = fullRange ? 1 : 255f / 224;
        float black = fullRange ? 0 : -16 * luma;
        float green = 1 - weights.red - weights.blue;
        float blueU = 2 * (1 - weights.blue) * chroma;
        float redV = 2 * (1 - weights.red) * chroma;
        float greenU = -blueU * weights.blue / green;
        float greenV = -redV * weights.red / green;
        return new float[] {
            luma, blueU, 0, black - 128 * blueU,
            luma, greenU, greenV, black - 128 * (greenU + greenV),
            luma, 0, redV, black - 128 * redV
        };
    }

    @Override
    public void close() {
        planes.close();
        for (MatVector levels : halves) {
            levels.close();
        }
        yuv.close();
        sws_freeContext(scaler);
        scaler = null;
    }
}
