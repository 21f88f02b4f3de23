package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Runs {@link ProxLp} on a whole image: plainly, or on ever fewer labels and pixels. */
final class ProximalSchedule {
    /** Lambda. On the authors' sample, 0.1 and less oscillates and 3 converges at half the speed. */
    private static final float PROXIMAL_STEP = 0.3f;
    /** The dual is kept between steps, so two passes a step gain more per pass than five. */
    private static final int PASSES_PER_STEP = 2;

    private static final int MOST_STEPS = 100;
    /** The plain solver has converged when this many steps in a row gain less than {@link #SETTLED}. */
    private static final int PATIENCE = 5;

    private static final double SETTLED = 1e-3;
    /** Once a step gains less than this share, large areas have stopped changing label and can be held. */
    private static final double COARSELY_SETTLED = 0.2;
    /** The accelerated solver trades the last few per cent of energy for time. */
    private static final double NEARLY_SETTLED = 0.02;
    /** The paper's bound between an uncertain pixel and a certain one. */
    private static final float CERTAIN = 0.95f;

    private final Problem problem;
    private final byte[] labels;
    private final byte[] planeOf;
    private LatticeCoupling coupling;
    private ProxLp solver;
    /** The label that each of the solver's planes stands for. */
    private int[] labelOf;
    /** The pixel that each of the solver's points stands for. */
    private int[] pixelOf;

    private double lastEnergy = Double.POSITIVE_INFINITY;
    private int steps;

    ProximalSchedule(Problem problem, float[][] start) {
        this.problem = problem;
        labels = new byte[problem.points()];
        planeOf = new byte[problem.points()];
        coupling = new LatticeCoupling(
                problem.lattices(), problem.points(), problem.options().levels());
        labelOf = IntStream.range(0, start.length).toArray();
        pixelOf = IntStream.range(0, problem.points()).toArray();
        solver = new ProxLp(problem.phi(), start);
    }

    Solution.Stop plain() {
        for (int idle = 0; mayStep(); ) {
            idle = step() < SETTLED ? idle + 1 : 0;
            if (idle == PATIENCE) {
                return Solution.Stop.CONVERGED;
            }
        }
        return problem.cutShort();
    }

    Solution.Stop accelerated() {
        // The first step builds the dual from nothing, so what it gains says little.
        for (double gain = 1; (steps < 2 || gain >= COARSELY_SETTLED) && mayStep(); gain = step()) {
            dropAbsentLabels();
        }
        if (mayStep()) {
            holdCertainPixels();
        }
        while (mayStep()) {
            if (step() < NEARLY_SETTLED) {
                return Solution.Stop.CONVERGED;
            }
        }
        return problem.cutShort();
    }

    private boolean mayStep() {
        return steps < MOST_STEPS && problem.hasTime();
    }

    /** Takes a step, and returns what it gained, as a share of the best energy's excess over the unaries' least sum. */
    private double step() {
        double best = problem.bestEnergy();
        solver.step(coupling, pixelOf.length, PROXIMAL_STEP, PASSES_PER_STEP, problem::hasTime);
        steps++;
        double energy = offer();
        if (energy > lastEnergy) {
            solver.dropMomentum();
        }
        lastEnergy = energy;
        return energy < best ? (best - energy) / Math.abs(best - problem.leastUnarySum()) : 0;
    }

    private double offer() {
        Planes.argmax(solver.estimate(), pixelOf.length, planeOf);
        for (int a = 0; a < pixelOf.length; a++) {
            labels[pixelOf[a]] = (byte) labelOf[planeOf[a] & 255];
        }
        return problem.offer(labels);
    }

    private void dropAbsentLabels() {
        float[][] y = solver.estimate();
        Planes.argmax(y, pixelOf.length, planeOf);
        boolean[] present = new boolean[y.length];
        for (byte plane : planeOf) {
            present[plane & 255] = true;
        }
        int[] planes = IntStream.range(0, y.length).filter(i -> present[i]).toArray();
        labelOf = Arrays.stream(planes).map(i -> labelOf[i]).toArray();
        solver = solver.onPlanes(planes);
    }

    /** Edges to a held pixel pull a plane up if that is the pixel's label, and down if not. */
    private void holdCertainPixels() {
        float[][] y = solver.estimate();
        Planes.argmax(y, pixelOf.length, planeOf);

        pixelOf = Arrays.stream(pixelOf)
                .filter(a -> y[planeOf[a] & 255][a] < CERTAIN)
                .toArray();
        float[][] pull = Planes.oneHot(planeOf, y.length);
        for (int a : pixelOf) {
            pull[planeOf[a] & 255][a] = 0;
        }
        new PlainFilter(problem.lattices(), planeOf.length).apply(pull, pull);
        pull = Planes.gather(pull, pixelOf);
        for (int a = 0; a < pixelOf.length; a++) {
            float total = 0;
            for (float[] plane : pull) {
                total += plane[a];
            }
            for (float[] plane : pull) {
                plane[a] = 2 * plane[a] - total;
            }
        }
        coupling = new LatticeCoupling(
                problem.lattices().stream()
                        .map(lattice -> lattice.select(pixelOf))
                        .toList(),
                pixelOf.length,
                problem.options().levels());
        solver = solver.onPoints(pixelOf, pull);
    }
}
