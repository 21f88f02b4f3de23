package dev.saccade.sink.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.*;

import dev.saccade.media.ImageCodec;
import dev.saccade.media.video.Orientation;
import dev.saccade.media.video.Picture;
import dev.saccade.media.video.PictureScaler;
import dev.saccade.media.video.StreamFormat;
import dev.saccade.media.video.YuvImage;
import dev.saccade.media.video.YuvMatrix;
import dev.saccade.protocol.ClassList;
import java.util.List;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares the tinted planes with the blend of the picture and the classes' colours in RGB. */
class OverlayRendererTest {
    private static final int[] QUARTERS = {0xE02020, 0x20C040, 0x101010, 0xF0F0D0};
    private static final ClassList CLASSES = new ClassList("", List.of("left", "right"), List.of("#0040ff", "#ff8000"));

    /** A picture whose quarters have four colours. */
    private static Picture picture(
            String pixelFormat, int matrix, int transfer, boolean fullRange, StreamFormat format) {
        AVFrame rgb = av_frame_alloc().format(AV_PIX_FMT_RGB24).width(200).height(120);
        av_frame_get_buffer(rgb, 0);
        for (int y = 0; y < 120; y++) {
            for (int x = 0; x < 3 * 200; x++) {
                rgb.data(0).put((long) y * rgb.linesize(0) + x, (byte)
                        (QUARTERS[y / 60 * 2 + x / 300] >> (16 - 8 * (x % 3))));
            }
        }
        AVFrame yuv = av_frame_alloc()
                .format(av_get_pix_fmt(pixelFormat))
                .width(200)
                .height(120)
                .colorspace(matrix)
                .color_range(fullRange ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG);
        SwsContext scaler = sws_alloc_context();
        assertThat(sws_scale_frame(scaler, yuv, rgb)).isNotNegative();
        Picture picture = Picture.of(yuv.color_trc(transfer), format);
        sws_free_context(scaler);
        av_frame_free(rgb);
        av_frame_free(yuv);
        return picture;
    }

    private static byte[] leftAndRightMask(int width, int height) {
        try (Mat mask = new Mat(height, width, opencv_core.CV_8UC1)) {
            byte[] labels = new byte[width * height];
            for (int at = 0; at < labels.length; at++) {
                labels[at] = (byte) (at % width * 2 / width);
            }
            mask.data().put(labels);
            return ImageCodec.encodePng(mask);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "yuv420p, 1, 1, false, 0, 1,",
        "yuv420p, 6, 1, true, 0, 1,",
        "yuv420p, 6, 1, false, 90, 1,",
        "yuv420p, 1, 1, true, 180, 1.5,",
        "yuv420p, 6, 1, true, 270, 1, BT709",
        "yuv444p, 1, 1, false, 90, 1, BT601",
        "yuv420p10le, 1, 1, false, 0, 1,",
        "yuv420p10le, 9, 18, false, 0, 1,"
    })
    @Tag("slow")
    void colourAndOrientationSurvive(
            String pixelFormat,
            int matrix,
            int transfer,
            boolean fullRange,
            int rotation,
            double aspect,
            YuvMatrix wanted) {
        StreamFormat format = new StreamFormat(new Orientation(rotation, false), aspect, null, 0);
        try (Picture picture = picture(pixelFormat, matrix, transfer, fullRange, format);
                OverlayRenderer renderer = new OverlayRenderer();
                PictureScaler scaler = new PictureScaler()) {
            int width = picture.width() * 3 / 8 * 2;
            int height = picture.height() * 3 / 8 * 2;
            YuvImage tinted = renderer.render(
                            new FrameImage.Video(picture),
                            leftAndRightMask(picture.width(), picture.height()),
                            CLASSES,
                            new FrameSize(width, height),
                            wanted)
                    .orElseThrow();
            assertThat(tinted.matrix()).isEqualTo(wanted == null ? tinted.matrix() : wanted);
            byte[] plain = new byte[3 * width * height];
            scaler.toBgr(picture, width, height, plain);
            for (int y : List.of(2, height - 1)) {
                for (int x : List.of(2, width - 1)) {
                    int blend = 0;
                    for (int channel = 0; channel < 3; channel++) {
                        int colour = (Palette.rgb(CLASSES, x * 2 / width) >> (8 * channel)) & 255;
                        int pixel = plain[3 * (y * width + x) + channel] & 255;
                        blend |= (int) Math.round((1 - Palette.OPACITY) * pixel + Palette.OPACITY * colour)
                                << (8 * channel);
                    }
                    assertColour(tinted, x, y, blend);
                }
            }
        }
    }

    private static void assertColour(YuvImage image, int x, int y, int rgb) {
        for (int plane = 0; plane < 3; plane++) {
            int shift = Math.min(1, plane);
            double sample;
            try (Mat samples = image.view(plane)) {
                sample = samples.ptr(y >> shift, x >> shift).get() & 255;
            }
            double component = image.matrix().component(plane, rgb);
            assertThat(sample).isCloseTo(plane == 0 ? 16 + 219 * component : 128 + 224 * component, within(2.0));
        }
    }
}
