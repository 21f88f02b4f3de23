package dev.saccade.engine.internal.cost;

/** The work that one frame has done so far and the time that it took, for the {@link CostModel} to learn from. */
public final class FrameCosts {
    double decodeMs;
    double carriedAtMs;
    double selectMs;
    double fuseMs;
    int fusedCells;
    double lateFuseMs;
    boolean fusedLate;
    double finalMapMs;
    double polishMs;
    double polishEffort;
    double outputMs;

    /** The frame was decoded and scaled. */
    public void decoded(double ms) {
        decodeMs = ms;
    }

    /** The belief had been carried by this time into the frame. */
    public void carriedAt(double elapsedMs) {
        carriedAtMs = elapsedMs;
    }

    /** Adds time spent on superpixels, scoring or choosing a probe. */
    public void selected(double ms) {
        selectMs += ms;
    }

    /** Adds the fusion of a probe that ran on the frame's thread. */
    public void fused(int cells, double ms) {
        fusedCells += cells;
        fuseMs += ms;
    }

    /** A background probe's observation was fused. */
    public void fusedLate(double ms) {
        fusedLate = true;
        lateFuseMs = ms;
    }

    /** The last MAP over the superpixels was solved. */
    public void solvedFinalMap(double ms) {
        finalMapMs = ms;
    }

    /** Polish ran at this effort, from 0 to 1. */
    public void polished(double effort, double ms) {
        polishEffort = effort;
        polishMs = ms;
    }

    /** The mask was drawn and encoded. */
    public void wroteOutput(double ms) {
        outputMs = ms;
    }
}
