package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;

/**
 * The variance of an observation's cells. It follows from the probe's scale, and from each cell's distance to the edge
 * of the window, near which the network lacks context.
 */
public final class ObservationNoise {
    /** Even in its middle, a window shows too little of a large object. With 1, windows wore such objects away. */
    private static final float WINDOW_FACTOR = 1.5f;

    /**
     * The finer a window, the less of the scene it shows. Beyond a zoom of 2, this times the zoom takes that factor's
     * place.
     */
    private static final float PER_ZOOM = WINDOW_FACTOR / 2;

    private ObservationNoise() {}

    /**
     * Overwrites the start of an array with the variance of each cell that a probe covers, row by row.
     *
     * @param contextPixels how far the model looks around a pixel of its input
     */
    public static void write(Grid grid, Probe probe, int contextPixels, float[] variance) {
        Box box = grid.toCells(probe.region());
        float zoom = grid.zoomOf(probe);
        float context = contextPixels / (grid.cellSide() * zoom);
        float[] across = edgeFactors(box.left(), box.width(), grid.size().width(), context);
        float[] down = edgeFactors(box.top(), box.height(), grid.size().height(), context);
        float atScale =
                grid.varianceOf(probe) * (grid.isCoveredBy(probe) ? 1 : Math.max(WINDOW_FACTOR, PER_ZOOM * zoom));
        for (int y = 0; y < down.length; y++) {
            for (int x = 0, at = y * across.length; x < across.length; x++) {
                variance[at + x] = atScale * (down[y] > across[x] ? down[y] : across[x]);
            }
        }
    }

    /** The frame's own border does not count as an edge: a whole-frame run has no context there either. */
    private static float[] edgeFactors(int start, int length, int gridLength, float context) {
        float[] factors = new float[length];
        for (int i = 0; i < length; i++) {
            float distance =
                    1 + Math.min(start == 0 ? context : i, start + length == gridLength ? context : length - 1 - i);
            factors[i] = Math.max(1, context * context / (distance * distance));
        }
        return factors;
    }
}
