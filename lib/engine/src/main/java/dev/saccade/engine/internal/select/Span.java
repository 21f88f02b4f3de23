package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import java.util.ArrayList;
import java.util.List;

/**
 * A window's place along one axis.
 *
 * @param inputLength the input pixels to which its cells are scaled
 * @param tiles all of its tiles
 * @param inner those without a margin at each end that is not the frame's border
 * @param core those of them without a further margin
 */
record Span(int inputLength, int startCell, int cells, Range tiles, Range inner, Range core) {
    static final Span EMPTY = new Span(0, 0, 0, new Range(0, 0), new Range(0, 0), new Range(0, 0));

    /**
     * A length of window, before it is given a place.
     *
     * @param tiles its cells, to the nearest whole tile
     * @param innerMargin the tiles that its inner range lacks at each end, and {@code coreMargin} those that its core
     *     lacks beyond them
     */
    record Shape(int inputLength, int cells, int tiles, int innerMargin, int coreMargin) {
        /** Its spans along an axis, {@code stride} tiles apart. The last ends at the grid's edge. */
        List<Span> placeAlong(int gridCells, int tileSide, int stride) {
            int gridTiles = (gridCells + tileSide - 1) / tileSide;
            int last = gridTiles - tiles;
            List<Span> spans = new ArrayList<>();
            for (int next = 0; next < last + stride; next += stride) {
                int start = Math.min(next, last);
                Range all = new Range(start, start + tiles);
                Range inner = all.shrink(innerMargin, gridTiles);
                int startCell = start == last ? gridCells - cells : Math.min(start * tileSide, gridCells - cells);
                spans.add(new Span(inputLength, startCell, cells, all, inner, inner.shrink(coreMargin, gridTiles)));
            }
            return spans;
        }
    }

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
