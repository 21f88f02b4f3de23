package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.av_image_get_linesize;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.bytedeco.ffmpeg.avutil.AVFrame;

/**
 * Finds out whether a decoder has written all of a picture, by stamping its buffer beforehand. When a slice is missing,
 * ends early or cannot be read, FFmpeg's H.265 decoder leaves what the buffer last held, and reports nothing.
 */
final class UnwrittenPixels {
    /** Eight samples of noise. A real picture has them at a given place once in 2^64 times. */
    private static final long STAMP = 0xF103_E80D_FB06_D211L;
    /** A slice is made of blocks of at least 16 pixels a side, and in practice of long rows of them. */
    private static final int ROW_STEP = 16;

    private static final int COLUMN_STEP_BYTES = 64;

    private UnwrittenPixels() {}

    /** Overwrites some of a new frame's first plane. */
    static void stamp(AVFrame frame) {
        ByteBuffer plane = firstPlane(frame);
        places(frame).forEach(at -> plane.putLong(at, STAMP));
    }

    /** Whether a stamp is left in a frame that has been decoded, and not cropped. */
    static boolean remainIn(AVFrame frame) {
        ByteBuffer plane = firstPlane(frame);
        return places(frame).anyMatch(at -> plane.getLong(at) == STAMP);
    }

    /** They count from the bottom right corner, which is decoded last. */
    private static IntStream places(AVFrame frame) {
        int stride = frame.linesize(0);
        int lastRow = frame.height() - 1;
        int lastColumn = av_image_get_linesize(frame.format(), frame.width(), 0) - Long.BYTES;
        int columns = Math.floorDiv(lastColumn, COLUMN_STEP_BYTES) + 1;
        return IntStream.range(0, columns * (lastRow / ROW_STEP + 1))
                .map(i -> (lastRow - i / columns * ROW_STEP) * stride + lastColumn - i % columns * COLUMN_STEP_BYTES);
    }

    private static ByteBuffer firstPlane(AVFrame frame) {
        return frame.data(0).capacity((long) frame.linesize(0) * frame.height()).asByteBuffer();
    }
}
