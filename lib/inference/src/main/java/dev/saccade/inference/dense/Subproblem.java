package dev.saccade.inference.dense;

import java.util.List;

/** {@link ProxLp} on some of a problem's pixels, with the best rounding that it has reached. */
final class Subproblem {
    /** The dual is kept between steps, and here one pass a step gains the most for its time. */
    private static final int PASSES_PER_STEP = 1;

    private final float[][] phi;
    private final Coupling coupling;
    private final LabelFilter filter;
    private final ProxLp solver;
    private final double leastUnarySum;
    private final byte[] rounded;
    private final byte[] best;
    private double bestEnergy;
    private double lastEnergy = Double.POSITIVE_INFINITY;

    /**
     * Sets up the LP.
     *
     * @param start each point's first plane
     * @param levels H, for the ordered filter
     */
    Subproblem(float[][] phi, List<Lattice> lattices, byte[] start, int levels) {
        this.phi = phi;
        coupling = new LatticeCoupling(lattices, start.length, levels);
        filter = new LabelFilter(lattices);
        solver = new ProxLp(phi, Planes.oneHot(start, phi.length));
        leastUnarySum = Problem.cheapest(phi, new byte[start.length]);
        rounded = new byte[start.length];
        best = start.clone();
        bestEnergy = energy(best);
    }

    /** Takes a step, and returns what it gained, as a share of the best energy's excess over the unaries' least sum. */
    double step() {
        solver.step(coupling, best.length, ProximalSchedule.PROXIMAL_STEP, PASSES_PER_STEP, () -> true);
        Planes.argmax(solver.estimate(), best.length, rounded);
        double energy = energy(rounded);
        if (energy > lastEnergy) {
            solver.dropMomentum();
        }
        lastEnergy = energy;
        if (energy >= bestEnergy) {
            return 0;
        }
        double gain = (bestEnergy - energy) / Math.abs(bestEnergy - leastUnarySum);
        bestEnergy = energy;
        System.arraycopy(rounded, 0, best, 0, best.length);
        return gain;
    }

    /** A point's plane in the best rounding so far. */
    byte planeOf(int point) {
        return best[point];
    }

    private double energy(byte[] planeOf) {
        double sum = filter.disagreement(planeOf, phi.length);
        for (int a = 0; a < planeOf.length; a++) {
            sum += phi[planeOf[a] & 255][a];
        }
        return sum;
    }
}
