package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;

import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVFrameSideData;
import org.jspecify.annotations.Nullable;

/**
 * Follows an orientation that a stream states in its own packets. It holds until the next key frame, but FFmpeg reports
 * it only with the frame that carried it.
 */
public final class OrientationTracker {
    private @Nullable Orientation stated;

    /** Takes the next frame in display order, and returns the format with that frame's orientation. */
    public StreamFormat next(AVFrame frame, StreamFormat format) {
        AVFrameSideData matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
        if (matrix != null) {
            stated = Orientation.ofDisplayMatrix(matrix.data());
        } else if ((frame.flags() & AVFrame.AV_FRAME_FLAG_KEY) != 0) {
            stated = null;
        }
        return stated == null
                ? format
                : new StreamFormat(stated, format.pixelAspect(), format.colour(), format.reorderDepth());
    }
}
