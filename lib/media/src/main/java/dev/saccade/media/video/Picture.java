package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.*;

import org.bytedeco.ffmpeg.avutil.AVFrame;

/**
 * A decoded video frame, in native memory that closing releases. Its size is the one that a player shows: upright,
 * with square pixels. {@link PictureScaler} reads its pixels, which never change.
 */
public final class Picture implements AutoCloseable {
    /** So that a wild ratio in a header cannot ask for a huge picture. */
    private static final double MAX_PIXEL_ASPECT = 4;

    private final AVFrame frame;
    private final Orientation orientation;
    private final int width;
    private final int height;

    private Picture(AVFrame frame, Orientation orientation, int width, int height) {
        this.frame = frame;
        this.orientation = orientation;
        this.width = width;
        this.height = height;
    }

    /** Shares the pixels of a decoder's frame, which stays the caller's. */
    public static Picture of(AVFrame decoded, StreamFormat format) {
        AVFrame frame = av_frame_clone(decoded);
        frame.flags(frame.flags() & ~AVFrame.AV_FRAME_FLAG_INTERLACED);
        ColourTags.complete(frame, format.colour());
        Orientation orientation = format.orientation();
        double aspect = Math.max(1 / MAX_PIXEL_ASPECT, Math.min(MAX_PIXEL_ASPECT, pixelAspect(frame, format)));
        int width = aspect > 1.01 ? (int) Math.round(frame.width() * aspect) : frame.width();
        int height = aspect < 0.99 ? (int) Math.round(frame.height() / aspect) : frame.height();
        boolean sideways = orientation.isSideways();
        return new Picture(frame, orientation, sideways ? height : width, sideways ? width : height);
    }

    private static double pixelAspect(AVFrame frame, StreamFormat format) {
        if (format.pixelAspect() != null) {
            return format.pixelAspect();
        }
        return frame.sample_aspect_ratio().num() > 0
                        && frame.sample_aspect_ratio().den() > 0
                ? av_q2d(frame.sample_aspect_ratio())
                : 1;
    }

    /** In square pixels, upright. */
    public int width() {
        return width;
    }

    /** In square pixels, upright. */
    public int height() {
        return height;
    }

    /** About how much native memory its pixels take. */
    public long bytes() {
        return av_image_get_buffer_size(frame.format(), frame.width(), frame.height(), 1);
    }

    /** Another handle on the same pixels, which any thread may use and must close. */
    public Picture share() {
        return new Picture(av_frame_clone(frame), orientation, width, height);
    }

    /** Where a region of the picture lies in its frame. */
    Region inFrame(Region region) {
        boolean sideways = orientation.isSideways();
        return orientation
                .undo(region, width, height)
                .scale(
                        (double) frame.width() / (sideways ? height : width),
                        (double) frame.height() / (sideways ? width : height));
    }

    AVFrame frame() {
        return frame;
    }

    Orientation orientation() {
        return orientation;
    }

    @Override
    public void close() {
        av_frame_free(frame);
    }
}
