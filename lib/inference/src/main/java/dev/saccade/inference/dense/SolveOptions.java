package dev.saccade.inference.dense;

import java.time.Duration;

/**
 * How to run a solver.
 *
 * @param start where an LP solver starts; the others ignore it
 * @param timeLimit checked between passes of the filter, so it may be overrun by one
 * @param levels H, the ordered filter's number of levels
 * @param traced whether to score every iteration, even where the solver has no need to
 */
public record SolveOptions(Solver solver, Start start, Duration timeLimit, int levels, boolean traced) {
    /** An LP solver's first estimate. */
    public enum Start {
        UNARIES,
        MF,
        DC_NEG
    }

    /** Refuses values that no solver can run with. */
    public SolveOptions {
        if (levels < 2 || levels > Byte.MAX_VALUE) {
            throw new IllegalArgumentException("the ordered filter takes 2 to 127 levels, not " + levels);
        }
        if (timeLimit.isNegative()) {
            throw new IllegalArgumentException("the time limit is negative");
        }
    }

    /** The solver from the unaries, with a day to run and eight levels, which fill one SIMD register. */
    public static SolveOptions of(Solver solver) {
        return new SolveOptions(solver, Start.UNARIES, Duration.ofDays(1), 8, false);
    }
}
