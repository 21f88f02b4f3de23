package dev.saccade.inference.dense;

import java.util.List;

/**
 * What a solver found.
 *
 * @param labels one unsigned byte a pixel, row by row
 * @param energy as the lattice measures it, with unnormalised kernels whatever the solver
 * @param trace the energy of the labelling in hand as time went by
 */
public record Solution(byte[] labels, double energy, Stop stop, List<Moment> trace) {
    /** Why a solver stopped. */
    public enum Stop {
        CONVERGED,
        ITERATION_CAP,
        TIME_LIMIT
    }

    /** An energy, and the time since the solver was called. */
    public record Moment(double milliseconds, double energy) {}
}
