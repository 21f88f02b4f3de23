package dev.saccade.media.video;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.ffmpeg.global.avutil.*;

import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColourTagsTest {
    private static final int SIDE = 16;
    private static final int UNSPECIFIED = 2;
    private static final List<Integer> RESERVED = List.of(0, 3, 19, 20, 21, 23, 99, 255, 1000);
    /** By tag, the wide gamuts and HDR, for each of which the scaler takes seconds to set itself up. */
    private static final List<List<Integer>> SLOW = List.of(List.of(8, 9, 10, 11, 12, 22), List.of(16, 18), List.of());

    /** Each of the first 25 values of each tag, and some beyond, on the frame and in its container. */
    @ParameterizedTest
    @ValueSource(ints = {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P10LE, AV_PIX_FMT_GRAY12LE, AV_PIX_FMT_GBRP})
    void everyTagGivesAPictureAndAReservedOneGivesTheUntaggedPicture(int format) {
        try (PictureScaler scaler = new PictureScaler()) {
            byte[] untagged = bgr(scaler, format, new int[] {UNSPECIFIED, UNSPECIFIED, UNSPECIFIED}, false);
            for (int value : IntStream.concat(IntStream.range(0, 25), IntStream.of(99, 255, 1000))
                    .toArray()) {
                for (int tag = 0; tag < 3; tag++) {
                    if (SLOW.get(tag).contains(value)) {
                        continue;
                    }
                    int[] tags = {UNSPECIFIED, UNSPECIFIED, UNSPECIFIED};
                    tags[tag] = value;
                    byte[] picture = bgr(scaler, format, tags, false);
                    assertThat(bgr(scaler, format, tags, true))
                            .as("tag %d of %d", tag, value)
                            .isEqualTo(picture);
                    if (RESERVED.contains(value)) {
                        assertThat(picture).as("tag %d of %d", tag, value).isEqualTo(untagged);
                    }
                }
            }
        }
    }

    private static byte[] bgr(PictureScaler scaler, int format, int[] tags, boolean inContainer) {
        AVFrame frame = av_frame_alloc().format(format).width(SIDE).height(SIDE);
        av_frame_get_buffer(frame, 0);
        // Under 4 for a format of two bytes, so that its samples stay in range.
        int unit = av_pix_fmt_desc_get(format).comp(0).depth() > 8 ? 1 : 60;
        for (int plane = 0; frame.data(plane) != null; plane++) {
            frame.data(plane)
                    .limit(frame.linesize(plane) * (plane > 0 && format == AV_PIX_FMT_YUV420P ? SIDE / 2L : SIDE))
                    .fill(unit * (1 + plane));
        }
        StreamFormat container = StreamFormat.NONE;
        if (inContainer) {
            container = new StreamFormat(
                    Orientation.UPRIGHT, null, new StreamFormat.Colour(tags[0], tags[1], tags[2], false), 0);
        } else {
            frame.color_primaries(tags[0]).color_trc(tags[1]).colorspace(tags[2]);
        }
        byte[] pixels = new byte[3 * SIDE * SIDE];
        try (Picture picture = Picture.of(frame, container)) {
            scaler.toBgr(picture, SIDE, SIDE, pixels);
        }
        av_frame_free(frame);
        return pixels;
    }
}
