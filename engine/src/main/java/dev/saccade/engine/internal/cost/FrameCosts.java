package dev.saccade.engine.internal.cost;

/** The work that one frame has done so far and the time that it took, for the {@link CostModel} to learn from. */
public final class FrameCosts {
    double decodeMs;
    double carriedAtMs;
    double selectMs;
    boolean scored;
    double fuseMs;
    int fusedCells;
    double lateFuseMs;
    boolean fusedLate;
    double polishMs;
    int polishedCells;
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
        scored = true;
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

    /** Adds the polish of a probe that ran on the frame's thread. */
    public void polished(int cells, double ms) {
        polishedCells += cells;
        polishMs += ms;
    }

    /** The mask was drawn and encoded. */
    public void wroteOutput(double ms) {
        outputMs = ms;
    }
}
