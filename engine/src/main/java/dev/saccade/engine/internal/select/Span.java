package dev.saccade.engine.internal.select;

/**
 * A window's place along one axis.
 *
 * @param inputLength the input pixels to which its cells are scaled
 * @param tiles all of its tiles
 * @param inner those without one at each end that is not the frame's border
 * @param core those without two
 */
record Span(int inputLength, int startCell, int cells, Range tiles, Range inner, Range core) {
    static final Span EMPTY = new Span(0, 0, 0, new Range(0, 0), new Range(0, 0), new Range(0, 0));

    /** Tiles from {@code start} up to, but not including, {@code end}. */
    record Range(int start, int end) {
        /** Without one tile at each end that is not the border of a frame of this many tiles. */
        Range shrink(int frameTiles) {
            int newStart = start == 0 ? 0 : Math.min(end, start + 1);
            return new Range(newStart, Math.max(newStart, end == frameTiles ? end : end - 1));
        }
    }
}
