package dev.saccade.engine.internal.belief;

import java.util.Arrays;

/** How much a cell of each class matters. A rare class weighs more, since one cell is a larger part of it. */
public final class ClassWeights {
    /** A class that covers less of the frame than this weighs no more, or specks would draw every probe. */
    private static final float MIN_CLASS_FRACTION = 0.01f;

    /** The fraction of the frame that a class of weight 1 covers. */
    private static final float REFERENCE_CLASS_FRACTION = 0.1f;

    private final int[] classCells = new int[256];
    private final float[] weights = new float[256];

    /** Overwrites the weights with those for a frame's cells. */
    public void measure(CellPlanes cells) {
        Arrays.fill(classCells, 0);
        int counted = 0;
        // Every 13th cell is enough, and 13 divides no usual width.
        for (int at = 0; at < cells.count(); at += 13, counted++) {
            classCells[cells.label(at)]++;
        }
        for (int label = 0; label < weights.length; label++) {
            float fraction = MIN_CLASS_FRACTION + (float) classCells[label] / counted;
            weights[label] = (float) Math.sqrt(REFERENCE_CLASS_FRACTION / fraction);
        }
    }

    /** The weight of a cell that changes from one class to another. */
    public float between(int label, int other) {
        return 0.5f * (weights[label] + weights[other]);
    }
}
