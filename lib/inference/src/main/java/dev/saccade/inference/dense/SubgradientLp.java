package dev.saccade.inference.dense;

/** SG-LP: projected subgradient descent on the LP, with a line search. It is the slides' slow baseline. */
final class SubgradientLp {
    private static final int MOST_ITERATIONS = 50;
    /** The search halves the step at most this often before it gives up. */
    private static final int MOST_HALVINGS = 12;

    private SubgradientLp() {}

    static Solution.Stop solve(Problem problem, float[][] start) {
        int points = problem.points();
        float[][] phi = problem.phi();
        Coupling coupling = new LatticeCoupling(
                problem.lattices(), points, problem.options().levels());
        float[][] y = start;
        float[][] s = Planes.zerosLike(y);
        float[][] trial = Planes.zerosLike(y);
        float[][] trialS = Planes.zerosLike(y);
        coupling.conditionalGradient(y, s);
        // The pairwise term is homogeneous, so the objective is the subgradient's dot product with y.
        double objective = Planes.differenceDot(phi, s, y, points);
        float eta = 1;
        for (int iteration = 0, halvings = 0; iteration < MOST_ITERATIONS && problem.hasTime(); ) {
            Kernels.CHOSEN.project(y, eta, s, phi, trial, points);
            coupling.conditionalGradient(trial, trialS);
            double tried = Planes.differenceDot(phi, trialS, trial, points);
            if (tried < objective) {
                Planes.moveTowards(y, trial, 1, points);
                Planes.moveTowards(s, trialS, 1, points);
                problem.offer(problem.round(y));
                objective = tried;
                eta *= 2;
                halvings = 0;
                iteration++;
            } else if (++halvings > MOST_HALVINGS) {
                return Solution.Stop.CONVERGED;
            } else {
                eta /= 2;
            }
        }
        return problem.cutShort();
    }
}
