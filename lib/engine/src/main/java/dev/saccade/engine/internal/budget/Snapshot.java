package dev.saccade.engine.internal.budget;

import dev.saccade.engine.internal.cost.CostEstimate;
import java.util.Optional;

/**
 * Everything that a {@link BudgetPolicy} may know about a frame, at one moment.
 *
 * @param elapsedMs since the frame came in
 * @param creditPixels the input pixels that the camera has saved up; see {@link BudgetPolicy#creditForFrame}
 * @param spentPixels the input pixels of the probes that have run to completion on this frame's thread
 * @param missedFrames the number of frames in a row, before this one, that might have needed an observation and fused
 *     none
 * @param pending the camera's background probe, if one has not been collected
 * @param probeCells the number of cells that the next probe covers; 0 while it has not been chosen
 * @param fixedCamera whether part of this frame is as it was in the last
 * @param contended whether cameras are competing for the worker's time
 */
public record Snapshot(
        ProbePurpose purpose,
        double elapsedMs,
        int creditPixels,
        int spentPixels,
        int missedFrames,
        Optional<Pending> pending,
        int probeCells,
        boolean fixedCamera,
        boolean contended,
        ProbeLimits limits,
        CostEstimate costs) {
    /**
     * A background probe.
     *
     * @param ageFrames frames since it was submitted
     * @param dueMs the earliest that it is expected to finish, counted from this frame's start
     */
    public record Pending(int ageFrames, double dueMs) {}

    /** The same moment, for a next probe that covers this many cells. */
    public Snapshot withProbeCells(int cells) {
        return new Snapshot(
                purpose,
                elapsedMs,
                creditPixels,
                spentPixels,
                missedFrames,
                pending,
                cells,
                fixedCamera,
                contended,
                limits,
                costs);
    }
}
