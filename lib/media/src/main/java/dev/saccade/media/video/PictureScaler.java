package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.BadImageException;
import dev.saccade.media.BitDepth;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.jspecify.annotations.Nullable;

/** Turns a {@link Picture} into what a player would show, at any size: sRGB, upright. A workspace for one thread. */
public final class PictureScaler implements AutoCloseable {
    private static final int MAX_CONVERSIONS = 16;

    /**
     * From the least recently used. A context is set up again whenever its conversion changes, which for HDR takes
     * seconds, so cameras that take turns must not share one.
     */
    private final Map<Conversion, SwsContext> contexts = new LinkedHashMap<>(16, 0.75f, true);

    private final AVFrame converted = av_frame_alloc();
    private final YuvShrinker shrinker = new YuvShrinker();
    private final Mat bgr = new Mat();
    private final DepthReducer reducer = new DepthReducer(new BitDepth());

    private final Mat luma = new Mat();
    private final Mat fullSize = new Mat();

    /** The picture that {@link #fullSize} shows. It may have been closed. */
    private @Nullable Picture inFullSize;

    private record Conversion(
            int format,
            int transfer,
            int primaries,
            int matrix,
            int fromWidth,
            int fromHeight,
            int width,
            int height) {}

    /**
     * Overwrites {@code into} with BGR pixels. A scaler that is given 16-bit grey or RGB pictures keeps their {@link
     * BitDepth}, and so must serve one camera.
     *
     * @throws BadImageException if FFmpeg cannot convert the picture
     */
    public void toBgr(Picture picture, int width, int height, Mat into) {
        boolean sideways = picture.orientation().isSideways();
        int storedWidth = sideways ? height : width;
        int storedHeight = sideways ? width : height;
        AVFrame frame = picture.frame();
        if (storedWidth < frame.width() && YuvShrinker.supports(frame)) {
            shrinker.toBgr(frame, Region.of(frame), storedWidth, storedHeight, into);
        } else {
            convert(reducer.reduce(frame), storedWidth, storedHeight, into);
        }
        picture.orientation().apply(into);
    }

    /** The same into the start of an array: blue, green and red, row by row. */
    public void toBgr(Picture picture, int width, int height, byte[] into) {
        toBgr(picture, width, height, bgr);
        read(bgr, into);
    }

    /**
     * The same for a region of the picture. Of the 8-bit 4:2:0 planes that cameras send, only that region is read. Any
     * other picture is converted whole, once: FFmpeg would set its conversion up again for each size of region.
     */
    public void toBgr(Picture picture, Region region, int width, int height, byte[] into) {
        if (YuvShrinker.supports(picture.frame())) {
            boolean sideways = picture.orientation().isSideways();
            shrinker.toBgr(
                    picture.frame(),
                    picture.inFrame(region),
                    sideways ? height : width,
                    sideways ? width : height,
                    bgr);
            picture.orientation().apply(bgr);
        } else {
            try (Mat part = region.in(fullSizeOf(picture))) {
                resize(part, width, height, bgr);
            }
        }
        read(bgr, into);
    }

    /** Whether a region of this picture is scaled without converting the rest. */
    public static boolean readsRegionsAlone(Picture picture) {
        return YuvShrinker.supports(picture.frame());
    }

    /** Overwrites the start of an array with the picture's brightness, a byte a pixel, in no stated range. */
    public void toLuma(Picture picture, int width, int height, byte[] into) {
        if (YuvShrinker.supports(picture.frame())) {
            boolean sideways = picture.orientation().isSideways();
            shrinker.toLuma(picture.frame(), sideways ? height : width, sideways ? width : height, luma);
            picture.orientation().apply(luma);
        } else {
            opencv_imgproc.cvtColor(fullSizeOf(picture), luma, opencv_imgproc.COLOR_BGR2GRAY);
            resize(luma, width, height, luma);
        }
        read(luma, into);
    }

    private Mat fullSizeOf(Picture picture) {
        if (!picture.equals(inFullSize)) {
            toBgr(picture, picture.width(), picture.height(), fullSize);
            inFullSize = picture;
        }
        return fullSize;
    }

    private static void resize(Mat from, int width, int height, Mat into) {
        try (Size size = new Size(width, height)) {
            opencv_imgproc.resize(from, into, size, 0, 0, opencv_imgproc.INTER_AREA);
        }
    }

    private static void read(Mat image, byte[] into) {
        try (BytePointer data = image.data()) {
            data.get(into, 0, image.channels() * image.cols() * image.rows());
        }
    }

    /**
     * Overwrites {@code into}, whose sides must be even. The 8-bit 4:2:0 planes that cameras send are only scaled; any
     * other picture goes through BGR.
     *
     * @param matrix null for whichever is cheapest
     * @throws BadImageException if FFmpeg cannot convert the picture
     */
    public void toYuv(Picture picture, int width, int height, @Nullable YuvMatrix matrix, YuvImage into) {
        AVFrame frame = picture.frame();
        if (YuvShrinker.supports(frame) && (matrix == null || matrix == YuvShrinker.matrixOf(frame))) {
            shrinker.toYuv(frame, picture.orientation(), width, height, into);
        } else {
            toBgr(picture, width, height, bgr);
            into.setFromBgr(bgr, matrix);
        }
    }

    private void convert(AVFrame frame, int width, int height, Mat into) {
        av_frame_unref(converted);
        converted.format(AV_PIX_FMT_BGR24).width(width).height(height);
        if (DepthReducer.isHdr(frame)) {
            converted.color_trc(AVCOL_TRC_BT709).color_primaries(AVCOL_PRI_BT709);
        }
        SwsContext scaler = contextFor(frame, width, height);
        scaler.intent(DepthReducer.isHdr(frame) ? SWS_INTENT_PERCEPTUAL : SWS_INTENT_RELATIVE_COLORIMETRIC);
        int result = sws_scale_frame(scaler, converted, frame);
        if (result < 0) {
            throw new BadImageException("the picture cannot be converted to RGB: " + Ffmpeg.errorText(result));
        }
        try (Mat view = new Mat(height, width, opencv_core.CV_8UC3, converted.data(0), converted.linesize(0))) {
            view.copyTo(into);
        }
    }

    private SwsContext contextFor(AVFrame frame, int width, int height) {
        Conversion conversion = new Conversion(
                frame.format(),
                frame.color_trc(),
                frame.color_primaries(),
                frame.colorspace(),
                frame.width(),
                frame.height(),
                width,
                height);
        if (contexts.size() >= MAX_CONVERSIONS && !contexts.containsKey(conversion)) {
            sws_free_context(contexts.remove(contexts.keySet().iterator().next()));
        }
        return contexts.computeIfAbsent(conversion, key -> sws_alloc_context());
    }

    @Override
    public void close() {
        contexts.values().forEach(context -> sws_free_context(context));
        contexts.clear();
        av_frame_free(converted);
        shrinker.close();
        bgr.close();
        luma.close();
        fullSize.close();
        reducer.close();
    }
}
