package dev.saccade.inference.dense;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Mean field after Kraehenbuehl and Koltun (2011), with symmetrically normalised kernels. */
final class MeanField {
    /** Settled once fewer than this share of the pixels change label in an iteration. */
    private static final double SETTLED = 1e-4;

    private MeanField() {}

    static Estimate solve(Problem problem, int iterations, boolean untilSettled) {
        int points = problem.points();
        PlainFilter filter = new PlainFilter(normalised(problem), points);
        float[][] y = Planes.zerosLike(problem.phi());
        Kernels.CHOSEN.softmax(y, problem.phi(), y, points);
        byte[] labels = untilSettled ? problem.round(y) : new byte[0];
        boolean settled = false;
        for (int i = 0; i < iterations && !settled && problem.hasTime(); i++) {
            if (problem.options().traced()) {
                problem.replace(problem.round(y));
            }
            filter.apply(y, y);
            Kernels.CHOSEN.softmax(y, problem.phi(), y, points);
            if (untilSettled) {
                byte[] before = labels;
                byte[] after = problem.round(y);
                settled = IntStream.range(0, points)
                                .filter(a -> before[a] != after[a])
                                .count()
                        <= SETTLED * points;
                labels = after;
            }
        }
        problem.replace(problem.round(y));
        return new Estimate(y, settled ? Solution.Stop.CONVERGED : problem.cutShort());
    }

    private static List<Lattice> normalised(Problem problem) {
        List<Lattice> lattices = new ArrayList<>();
        for (int k = 0; k < problem.lattices().size(); k++) {
            Lattice lattice = problem.lattices().get(k);
            float[] factors = new PlainFilter(List.of(lattice), problem.points()).rowSums();
            double weight = problem.kernels().get(k).weight();
            for (int a = 0; a < factors.length; a++) {
                factors[a] = (float) Math.sqrt(weight / factors[a]);
            }
            lattices.add(lattice.scaled(factors));
        }
        return lattices;
    }
}
