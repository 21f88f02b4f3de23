package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;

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

    /** The probe of the window with these spans. */
    static Probe probe(Grid grid, Span across, Span down) {
        return new Probe(
                grid.toSource(new Box(across.startCell, down.startCell, across.cells, down.cells)),
                new Size(across.inputLength, down.inputLength));
    }

    /** Tiles from {@code start} up to, but not including, {@code end}. */
    record Range(int start, int end) {
        /** Without {@code margin} tiles at each end that is not the border of a frame of this many tiles. */
        Range shrink(int margin, int frameTiles) {
            int newStart = start == 0 ? 0 : Math.min(end, start + margin);
            return new Range(newStart, Math.max(newStart, end == frameTiles ? end : end - margin));
        }
    }
}
