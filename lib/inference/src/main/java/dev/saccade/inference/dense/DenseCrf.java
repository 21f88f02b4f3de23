package dev.saccade.inference.dense;

import java.util.List;
import java.util.function.LongSupplier;

/**
 * A fully connected CRF over an image's pixels.
 *
 * <p>The energy of a labelling x is the sum of each pixel's unary cost and, over ordered pairs of pixels with
 * different labels, of the kernels. An instance is immutable, and may be solved from several threads.
 */
public final class DenseCrf {
    /** Labels fit a byte, and 255 is left free to mean "unknown". */
    public static final int MOST_LABELS = 255;
    /** Costs beyond this, infinity included, count as this: a label ruled out, at no risk of overflow. */
    private static final float FORBIDDING = 1e9f;

    private static final int MOST_MEAN_FIELD_ITERATIONS = 100;

    private final int width;
    private final int height;
    private final byte[] colours;
    private final float[][] phi;
    private final List<GaussianKernel> kernels;

    /**
     * Copies and checks a problem.
     *
     * @param colours three bytes a pixel, row by row, in any channel order
     * @param costs height by width by labels; lower is likelier
     */
    public DenseCrf(int width, int height, byte[] colours, float[] costs, List<GaussianKernel> kernels) {
        if (width < 1 || height < 1 || colours.length < 3L * width * height) {
            throw new IllegalArgumentException(
                    colours.length + " bytes are not a colour image of " + width + "x" + height);
        }
        int points = width * height;
        int labels = costs.length / points;
        if (labels < 1 || labels > MOST_LABELS || labels * points != costs.length) {
            throw new IllegalArgumentException(costs.length + " costs are not 1 to " + MOST_LABELS
                    + " labels for each of " + width + "x" + height + " pixels");
        }
        this.width = width;
        this.height = height;
        this.colours = colours.clone();
        this.kernels = kernels.stream().filter(kernel -> kernel.weight() > 0).toList();
        phi = new float[labels][points];
        for (int a = 0; a < points; a++) {
            for (int i = 0; i < labels; i++) {
                float cost = costs[a * labels + i];
                if (!(cost >= -FORBIDDING)) {
                    throw new IllegalArgumentException("the cost of label " + i + " at row " + a / width + ", column "
                            + a % width + " is " + cost);
                }
                phi[i][a] = Math.min(cost, FORBIDDING);
            }
        }
    }

    /** Builds the lattices and runs a solver with its default options. */
    public Solution solve(Solver solver) {
        return solve(SolveOptions.of(solver), System::nanoTime);
    }

    /** Builds the lattices and runs a solver, timed by a clock in nanoseconds. */
    public Solution solve(SolveOptions options, LongSupplier nanoClock) {
        Problem problem =
                new Problem(phi, kernels, kernel -> kernel.lattice(width, height, colours), options, nanoClock);
        if (kernels.isEmpty()) {
            problem.offer(problem.cheapestLabels());
            return problem.solution(Solution.Stop.CONVERGED);
        }
        return problem.solution(
                switch (options.solver()) {
                    case MF -> MeanField.solve(problem, 5, false).stop();
                    case MF_CONVERGED ->
                        MeanField.solve(problem, MOST_MEAN_FIELD_ITERATIONS, true)
                                .stop();
                    case QP -> new QuadraticSolvers(problem).convex().stop();
                    case DC_NEG ->
                        new QuadraticSolvers(problem).differenceOfConvex().stop();
                    case SG_LP -> SubgradientLp.solve(problem, start(problem));
                    case PROX_LP -> ProximalSchedule.solve(problem, start(problem));
                    case PROX_LP_ACC -> accelerated(problem);
                });
    }

    private Solution.Stop accelerated(Problem problem) {
        if (problem.options().start() != SolveOptions.Start.UNARIES) {
            return new AcceleratedSchedule(problem, problem.round(start(problem))).fromSettledLabels();
        }
        problem.offer(problem.cheapestLabels());
        return new AcceleratedSchedule(problem, problem.cheapestLabels()).fromUnaries(width);
    }

    private static float[][] start(Problem problem) {
        return switch (problem.options().start()) {
            case UNARIES -> {
                byte[] labels = problem.cheapestLabels();
                problem.offer(labels);
                yield Planes.oneHot(labels, problem.phi().length);
            }
            case MF -> MeanField.solve(problem, 5, false).y();
            case DC_NEG -> new QuadraticSolvers(problem).differenceOfConvex().y();
        };
    }
}
