package dev.saccade.media.video;

import static org.bytedeco.ffmpeg.global.avutil.av_pix_fmt_desc_get;
import static org.bytedeco.ffmpeg.global.avutil.av_read_image_line;

import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVPixFmtDescriptor;
import org.bytedeco.javacpp.ShortPointer;

/**
 * Follows an H.265 stream that was joined where a gradual intra refresh starts, and says when its pictures can be used.
 * The decoder starts from mid-grey, and a band of intra blocks then crosses the picture. The result only nears the true
 * picture, because encoders such as x265 let the unrefreshed part leak into the rest.
 */
final class GradualRefresh {
    private static final int SAMPLED_ROWS = 16;
    /** Luma and the two chromas, out of 255. The changes that are coded on top of the grey seldom add up to more. */
    private static final int[] GREY_TOLERANCES = {8, 3, 3};
    /** A picture that has not been refreshed is mostly mid-grey, and few real scenes have this much of that one shade. */
    private static final double MAX_GREY_SHARE = 1 / 3.0;

    /** Intra blocks give an edge of the picture its true colours, whereas motion colours only patches. */
    private static final double MAX_GREY_SHARE_OF_BAND = 0.4;

    private long framesLeft;
    private boolean refreshed;
    private boolean failed;

    /**
     * Starts at the refresh's first picture. A stream that does not declare a refresh may only have repeated its
     * parameter sets, so the band must then be seen at the left or the top.
     *
     * @param declaredFrames how long it takes. If the stream does not say, it lasts until the next
     */
    GradualRefresh(AVFrame first, OptionalInt declaredFrames) {
        framesLeft = declaredFrames.isPresent() ? declaredFrames.getAsInt() : Long.MAX_VALUE;
        boolean[] coloured = colouredSamples(first);
        int width = first.width();
        double left = greyShare(coloured, IntStream.range(0, SAMPLED_ROWS).map(row -> row * width));
        double top = greyShare(coloured, IntStream.range(0, width));
        failed = declaredFrames.isEmpty() && Math.min(left, top) > MAX_GREY_SHARE_OF_BAND;
    }

    /** Notes that the next refresh starts, and so that this one is over. */
    void end() {
        framesLeft = 0;
    }

    /** Takes the next picture, and says whether it can be used. One that turns grey again follows a lost frame. */
    boolean isRefreshed(AVFrame picture) {
        if (failed || framesLeft-- > 0) {
            return false;
        }
        boolean[] coloured = colouredSamples(picture);
        boolean filled = greyShare(coloured, IntStream.range(0, coloured.length)) <= MAX_GREY_SHARE;
        failed = refreshed && !filled;
        refreshed = filled;
        return filled;
    }

    /** Whether no later picture can be used, unless decoding starts again. */
    boolean hasFailed() {
        return failed;
    }

    private static double greyShare(boolean[] coloured, IntStream places) {
        return places.map(at -> coloured[at] ? 0 : 1).average().orElse(1);
    }

    /** For each pixel of some evenly spaced rows, whether it is other than mid-grey. */
    private static boolean[] colouredSamples(AVFrame picture) {
        AVPixFmtDescriptor format = av_pix_fmt_desc_get(picture.format());
        int width = picture.width();
        boolean[] coloured = new boolean[SAMPLED_ROWS * width];
        short[] samples = new short[width];
        try (ShortPointer line = new ShortPointer(width)) {
            for (int plane = 0; plane < Math.min(GREY_TOLERANCES.length, format.nb_components()); plane++) {
                int shiftX = plane == 0 ? 0 : format.log2_chroma_w();
                int shiftY = plane == 0 ? 0 : format.log2_chroma_h();
                int extraBits = format.comp(plane).depth() - Byte.SIZE;
                for (int row = 0; row < SAMPLED_ROWS; row++) {
                    int y = ((2 * row + 1) * picture.height() / (2 * SAMPLED_ROWS)) >> shiftY;
                    av_read_image_line(
                            line,
                            picture.data(),
                            picture.linesize(),
                            format,
                            0,
                            y,
                            plane,
                            ((width - 1) >> shiftX) + 1,
                            0);
                    line.get(samples);
                    for (int x = 0; x < width; x++) {
                        coloured[row * width + x] |=
                                Math.abs((samples[x >> shiftX] >> extraBits) - 128) > GREY_TOLERANCES[plane];
                    }
                }
            }
        }
        return coloured;
    }
}
