package dev.saccade.engine.internal.geometry;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.WorkingFrame;

/**
 * The square cells into which a frame is divided. It converts between cells, the pixels of the working frame and the
 * camera's own pixels.
 *
 * @param source the size of the camera's frames
 * @param working the size to which they are scaled for the network
 * @param cellSide in pixels of the working frame
 */
public record Grid(Size source, Size working, int cellSide) {
    /** The cell side that the engine runs with. Networks place a boundary no more finely than this. */
    private static final int DEFAULT_CELL_SIDE = 2;

    /** The grid over a frame, with the default cells. */
    public static Grid of(WorkingFrame frame) {
        return new Grid(frame.source(), frame.size(), DEFAULT_CELL_SIDE);
    }

    /** Columns and rows of cells. */
    public Size size() {
        return new Size(working.width() / cellSide, working.height() / cellSide);
    }

    /** The pixels of the working frame in one cell. */
    public int pixelsPerCell() {
        return cellSide * cellSide;
    }

    /** A box of cells, in the camera's pixels. */
    public Box toSource(Box cells) {
        return cells.rescale(size(), source);
    }

    /** The cells that a box of the camera's pixels covers; at least one. */
    public Box toCells(Box region) {
        return region.rescale(source, size());
    }

    /** A box of cells, in pixels of the working frame. */
    public Box toWorking(Box cells) {
        return cells.rescale(size(), working);
    }

    /** Whether a probe covers the whole frame. */
    public boolean isCoveredBy(Probe probe) {
        return probe.region().size().equals(source);
    }

    /**
     * The variance of a probe's observation, away from its window's edge. It is 1 at the working frame's resolution, and
     * grows with the area that one input pixel covers.
     */
    public float varianceOf(Probe probe) {
        return Math.max(1, workingPixelsPerInput(probe));
    }

    /** A probe's input pixels for each pixel of the working frame, along one side; 1 if it has fewer. */
    public float zoomOf(Probe probe) {
        return Math.max(1, (float) Math.sqrt(1 / workingPixelsPerInput(probe)));
    }

    private float workingPixelsPerInput(Probe probe) {
        return (float) pixelsPerCell() * toCells(probe.region()).size().area() / probe.pixels();
    }
}
