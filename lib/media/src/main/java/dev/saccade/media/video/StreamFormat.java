package dev.saccade.media.video;

import org.jspecify.annotations.Nullable;

/**
 * What a container says about a video stream, which its packets alone may not.
 *
 * @param pixelAspect a pixel's width over its height; null to take the packets' word
 * @param colour for packets that do not state their own
 * @param reorderDepth the most frames that come before another in decoding order and after it in display order
 */
public record StreamFormat(
        Orientation orientation,
        @Nullable Double pixelAspect,
        @Nullable Colour colour,
        int reorderDepth) {
    /** Neither H.264 nor H.265 lets a decoder hold more pictures back. */
    public static final int MAX_REORDER_DEPTH = 16;
    /** Of a stream with no container. */
    public static final StreamFormat NONE = new StreamFormat(Orientation.UPRIGHT, null, null, 0);

    /** This format with another reorder depth. */
    public StreamFormat withReorderDepth(int depth) {
        return new StreamFormat(orientation, pixelAspect, colour, depth);
    }

    /** Code points of ITU-T H.273, which FFmpeg uses too; 2 means unspecified. */
    public record Colour(int primaries, int transfer, int matrix, boolean fullRange) {
        private static final int UNSPECIFIED = 2;
        /** The standard assigns far fewer, but a container has room for any number. */
        private static final int MAX_CODE_POINT = 99;

        /** A number that is no code point counts as unspecified. */
        public Colour {
            primaries = codePoint(primaries);
            transfer = codePoint(transfer);
            matrix = codePoint(matrix);
        }

        private static int codePoint(int number) {
            return number >= 0 && number <= MAX_CODE_POINT ? number : UNSPECIFIED;
        }
    }
}
