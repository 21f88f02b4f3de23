package dev.saccade.engine.internal.belief;

/** A coarse labelling of a frame, with one class for each superpixel. */
@FunctionalInterface
public interface RegionLabels {
    /** The value where the labelling has no class. */
    int UNLABELLED = -1;

    /** For a frame that was not divided into superpixels. */
    RegionLabels NONE = (x, y) -> UNLABELLED;

    /** The class of the superpixel that contains a cell, or {@link #UNLABELLED}. */
    int classAt(int x, int y);
}
