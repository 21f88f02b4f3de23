package dev.saccade.engine.internal.kernel;

/** For each pixel, row by row: the weighted sum of the displacements proposed for it, and the sum of their weights. */
public record FlowSums(int width, float[] x, float[] y, float[] weights) {
    /** All zero. */
    public FlowSums(int width, int height) {
        this(width, new float[width * height], new float[width * height], new float[width * height]);
    }
}
