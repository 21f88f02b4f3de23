package dev.saccade.inference.dense;

/** The convex QP relaxation and DC-neg, after Desmaison, Bunel, Kohli, Torr and Kumar (2016). */
final class QuadraticSolvers {
    private static final int MOST_ITERATIONS = 100;
    /** Settled once an iteration gains less than this share of the objective. */
    private static final double SETTLED = 1e-4;

    private final Problem problem;
    private final float[][] phi;
    private final PlainFilter filter;
    private final int points;
    /** k: the kernel's value between a pixel and itself. */
    private final float self;

    QuadraticSolvers(Problem problem) {
        this.problem = problem;
        phi = problem.phi();
        points = problem.points();
        filter = new PlainFilter(problem.lattices(), points);
        self = (float)
                problem.kernels().stream().mapToDouble(GaussianKernel::weight).sum();
    }

    /** Frank-Wolfe with exact steps on {@code (phi - d) y + y (Psi + diag d) y}, where d holds Psi's row sums. */
    Estimate convex() {
        float[] sums = filter.rowSums();
        float[][] y = Planes.zerosLike(phi);
        Kernels.CHOSEN.softmax(y, phi, y, points);
        float[][] product = Planes.zerosLike(phi);
        float[][] cornerProduct = Planes.zerosLike(phi);
        multiply(y, sums, product);
        boolean settled = false;
        for (int iteration = 0; iteration < MOST_ITERATIONS && !settled && problem.hasTime(); iteration++) {
            if (problem.options().traced()) {
                problem.offer(problem.round(y));
            }
            float[][] corner = Planes.oneHot(steepestLabels(product, cornerProduct), phi.length);
            multiply(corner, sums, cornerProduct);
            // The term -d y is the same for every y on the simplex, so it has no slope.
            double unarySlope = Planes.differenceDot(corner, y, phi, points);
            double slope = unarySlope + 2 * Planes.differenceDot(corner, y, product, points);
            double curvature = Planes.differenceDot(corner, y, cornerProduct, points)
                    - Planes.differenceDot(corner, y, product, points);
            float step = slope >= 0 ? 0 : (float) Math.min(1, -slope / Math.max(2 * curvature, Double.MIN_NORMAL));
            Planes.moveTowards(y, corner, step, points);
            Planes.moveTowards(product, cornerProduct, step, points);
            settled = -slope * step <= SETTLED * Math.abs(objective(y, product, sums));
        }
        problem.offer(problem.round(y));
        return new Estimate(y, settled ? Solution.Stop.CONVERGED : problem.cutShort());
    }

    private double objective(float[][] y, float[][] product, float[] sums) {
        double objective = 0;
        for (int i = 0; i < y.length; i++) {
            for (int a = 0; a < points; a++) {
                objective += y[i][a] * (phi[i][a] + product[i][a] - diagonal(sums[a]));
            }
        }
        return objective;
    }

    private float diagonal(float rowSum) {
        return (phi.length - 1) * Math.max(0, rowSum - self);
    }

    /** Overwrites {@code out} with {@code (Psi + diag d) y}. */
    private void multiply(float[][] y, float[] sums, float[][] out) {
        filter.apply(y, out);
        for (int i = 0; i < y.length; i++) {
            for (int a = 0; a < points; a++) {
                out[i][a] = sums[a] - self - out[i][a] + (self + diagonal(sums[a])) * y[i][a];
            }
        }
    }

    private byte[] steepestLabels(float[][] product, float[][] gradient) {
        byte[] labels = new byte[points];
        for (int i = 0; i < phi.length; i++) {
            for (int a = 0; a < points; a++) {
                gradient[i][a] = phi[i][a] + 2 * product[i][a];
            }
        }
        Problem.cheapest(gradient, labels);
        return labels;
    }

    /** From the convex solution, repeats {@code y = P((2 K y - phi) / (2 k))} until the energy settles. */
    Estimate differenceOfConvex() {
        float[][] y = convex().y();
        float[][] zero = Planes.zerosLike(y);
        float[][] pull = Planes.zerosLike(y);
        double before = Double.POSITIVE_INFINITY;
        for (int iteration = 0; iteration < MOST_ITERATIONS && problem.hasTime(); iteration++) {
            filter.apply(y, pull);
            // A whole step away from zero doubles it.
            Planes.moveTowards(pull, zero, -1, points);
            Kernels.CHOSEN.project(zero, 1 / (2 * self), pull, phi, y, points);
            double energy = problem.offer(problem.round(y));
            if (Math.abs(before - energy) <= SETTLED * Math.abs(energy)) {
                return new Estimate(y, Solution.Stop.CONVERGED);
            }
            before = energy;
        }
        return new Estimate(y, problem.cutShort());
    }
}
