package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;
import static org.bytedeco.ffmpeg.global.swscale.sws_test_colorspace;
import static org.bytedeco.ffmpeg.global.swscale.sws_test_primaries;
import static org.bytedeco.ffmpeg.global.swscale.sws_test_transfer;

import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a decoded frame's samples stand for colours. Cameras leave tags at zero or fill them with reserved
 * values, which FFmpeg's scaler refuses; as in players, such a tag counts as unspecified.
 */
final class ColourTags {
    /** Players take an untagged picture of this many lines or more to have HD colours. */
    private static final int HD_LINES = 720;

    private ColourTags() {}

    /** Overwrites the frame's tags, each with the first usable of its own, the container's and the default. */
    static void complete(AVFrame frame, StreamFormat.@Nullable Colour container) {
        dropUnusable(frame);
        if (container != null) {
            if (frame.color_primaries() == AVCOL_PRI_UNSPECIFIED) {
                frame.color_primaries(container.primaries());
            }
            if (frame.color_trc() == AVCOL_TRC_UNSPECIFIED) {
                frame.color_trc(container.transfer());
            }
            if (frame.colorspace() == AVCOL_SPC_UNSPECIFIED) {
                frame.colorspace(container.matrix());
            }
            if (frame.color_range() == AVCOL_RANGE_UNSPECIFIED && container.fullRange()) {
                frame.color_range(AVCOL_RANGE_JPEG);
            }
            dropUnusable(frame);
        }
        if (frame.colorspace() == AVCOL_SPC_UNSPECIFIED && frame.height() >= HD_LINES) {
            frame.colorspace(AVCOL_SPC_BT709);
        }
    }

    private static void dropUnusable(AVFrame frame) {
        // The scaler accepts the unassigned primaries from 13 to 21, and then crashes on them.
        if (sws_test_primaries(frame.color_primaries(), 0) == 0
                || av_color_primaries_name(frame.color_primaries()) == null) {
            frame.color_primaries(AVCOL_PRI_UNSPECIFIED);
        }
        if (sws_test_transfer(frame.color_trc(), 0) == 0) {
            frame.color_trc(AVCOL_TRC_UNSPECIFIED);
        }
        boolean rgb = (av_pix_fmt_desc_get(frame.format()).flags() & AV_PIX_FMT_FLAG_RGB) != 0;
        if (frame.colorspace() == AVCOL_SPC_BT2020_CL) {
            // The scaler lacks the form with constant luminance, and this one differs only in saturated colours.
            frame.colorspace(AVCOL_SPC_BT2020_NCL);
        } else if (sws_test_colorspace(frame.colorspace(), 0) == 0 || (frame.colorspace() == AVCOL_SPC_RGB && !rgb)) {
            frame.colorspace(AVCOL_SPC_UNSPECIFIED);
        }
    }
}
