package dev.saccade.engine.internal.select;

/**
 * A window's place along one axis.
 *
 * @param inputLength the input pixels to which its cells are scaled
 * @param tiles all of its tiles
 * @param inner those without a margin at each end that is not the frame's border
 * @param core those without twice that margin
 */
record Span(int inputLength, int startCell, int cells, Range tiles, Range inner, Range core) {
    static final Span EMPTY = new Span(0, 0, 0, new Range(0, 0), new Range(0, 0), new Range(0, 0));

    /** Tiles from {@code start} up to, but not including, {@code end}. */
    record Range(int start, int end) {
        /** Without {@code margin} tiles at each end that is not the border of a frame of this many tiles. */
        Range shrink(int margin, int frameTiles) {
            int newStart = start == 0 ? 0 : Math.min(end, start + margin);
            return new Range(newStart, Math.max(newStart, end == frameTiles ? end : end - margin));
        }
    }
}
