package dev.saccade.inference.dense;

/** Runs {@link ProxLp} on every label and pixel of a problem until the energy of its rounding settles. */
final class ProximalSchedule {
    /** Lambda. On the authors' sample, 0.1 and less oscillates and 3 converges at half the speed. */
    static final float PROXIMAL_STEP = 0.3f;

    static final int MAX_STEPS = 100;

    /** The dual is kept between steps, so two passes a step gain more per pass than five. */
    private static final int PASSES_PER_STEP = 2;
    /** The solver has converged when this many steps in a row gain less than {@link #TOLERANCE}. */
    private static final int PATIENCE = 5;
    /** A share of the best energy's excess over the unaries' least sum. */
    private static final double TOLERANCE = 1e-3;

    private ProximalSchedule() {}

    /** Solves from an estimate, which it overwrites. */
    static Solution.Stop solve(Problem problem, float[][] start) {
        Coupling coupling = new LatticeCoupling(
                problem.lattices(), problem.points(), problem.options().levels());
        ProxLp solver = new ProxLp(problem.phi(), start);
        double lastEnergy = Double.POSITIVE_INFINITY;
        for (int step = 0, idle = 0; step < MAX_STEPS && problem.hasTime(); step++) {
            double best = problem.bestEnergy();
            solver.step(coupling, problem.points(), PROXIMAL_STEP, PASSES_PER_STEP, problem::hasTime);
            double energy = problem.offer(problem.round(solver.estimate()));
            if (energy > lastEnergy) {
                solver.dropMomentum();
            }
            lastEnergy = energy;
            double gain = energy < best ? (best - energy) / Math.abs(best - problem.leastUnarySum()) : 0;
            idle = gain < TOLERANCE ? idle + 1 : 0;
            if (idle == PATIENCE) {
                return Solution.Stop.CONVERGED;
            }
        }
        return problem.cutShort();
    }
}
