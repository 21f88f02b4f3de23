package dev.saccade.media.video;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV420P;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV444P;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_get_buffer;

import java.util.stream.Stream;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PictureScalerTest {
    static Stream<Arguments> pictures() {
        return Stream.of(0, 90, 180, 270)
                .flatMap(rotation -> Stream.of(false, true).map(mirrored -> new Orientation(rotation, mirrored)))
                .flatMap(orientation -> Stream.of(
                        Arguments.of(orientation, 1.0, AV_PIX_FMT_YUV420P),
                        Arguments.of(orientation, 2.0, AV_PIX_FMT_YUV420P),
                        Arguments.of(orientation, 1.0, AV_PIX_FMT_YUV444P)));
    }

    /** Each plane is a ramp in its own direction, so a region from any other place has other values. */
    private static Picture ramps(Orientation orientation, double pixelAspect, int format, int brighter) {
        AVFrame frame = av_frame_alloc().format(format).width(161).height(121);
        av_frame_get_buffer(frame, 0);
        for (int plane = 0; plane < 3; plane++) {
            int step = plane > 0 && format == AV_PIX_FMT_YUV420P ? 2 : 1;
            for (int y = 0; y < 121; y += step) {
                for (int x = 0; x < 161; x += step) {
                    int value = plane == 0 ? 60 + brighter + x / 2 + y / 3 : plane == 1 ? 110 + x / 5 : 110 + y / 4;
                    frame.data(plane).put((long) y / step * frame.linesize(plane) + x / step, (byte) value);
                }
            }
        }
        Picture picture = Picture.of(frame, new StreamFormat(orientation, pixelAspect, null, 0));
        av_frame_free(frame);
        return picture;
    }

    @ParameterizedTest
    @MethodSource("pictures")
    void aRegionAndTheLumaShowWhatTheWholePictureDoes(Orientation orientation, double pixelAspect, int format) {
        try (PictureScaler scaler = new PictureScaler()) {
            // The second picture must not be cut from the first.
            for (int brighter : new int[] {0, 30}) {
                try (Picture picture = ramps(orientation, pixelAspect, format, brighter)) {
                    int width = picture.width();
                    byte[] whole = new byte[3 * width * picture.height()];
                    scaler.toBgr(picture, width, picture.height(), whole);
                    checkRegion(scaler, picture, whole, new Region(7, 11, 40, 30));
                    checkRegion(scaler, picture, whole, new Region(width - 41, picture.height() - 33, 41, 33));

                    byte[] luma = new byte[width * picture.height()];
                    scaler.toLuma(picture, width, picture.height(), luma);
                    for (int at = 0; at < luma.length; at += 37) {
                        int grey =
                                ((whole[3 * at] & 255) + 6 * (whole[3 * at + 1] & 255) + 3 * (whole[3 * at + 2] & 255))
                                        / 10;
                        assertThat(luma[at] & 255).isBetween(grey - 17, grey + 17);
                    }
                }
            }
        }
    }

    private static void checkRegion(PictureScaler scaler, Picture picture, byte[] whole, Region region) {
        byte[] part = new byte[3 * region.width() * region.height()];
        scaler.toBgr(picture, region, region.width(), region.height(), part);
        int worst = 0;
        for (int at = 0; at < part.length; at++) {
            int row = region.top() + at / (3 * region.width());
            int expected = whole[3 * (row * picture.width() + region.left()) + at % (3 * region.width())] & 255;
            worst = Math.max(worst, Math.abs((part[at] & 255) - expected));
        }
        assertThat(worst).isLessThanOrEqualTo(6);
    }
}
