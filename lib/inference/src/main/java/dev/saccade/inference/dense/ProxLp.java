package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Proximal minimisation of the dense CRF's LP relaxation, by conditional gradient on each step's dual.
 *
 * <p>Departures from the slides: the blocks beta and gamma are minimised together, which is a projection onto
 * the simplex; the dual is kept from one proximal step to the next; and steps carry momentum.
 */
final class ProxLp {
    private final float[][] phi;
    /** The primal estimate. */
    private final float[][] y;
    /** The estimate a step ago; during a step, its centre. */
    private final float[][] previous;
    /** The slides' {@code A alpha}. */
    private final float[][] u;

    private final float[][] z;
    private final float[][] s;
    private final double[] sums = new double[2];
    private int steps;

    /** Works on the caller's arrays: it reads {@code phi} and overwrites {@code y}. */
    ProxLp(float[][] phi, float[][] y) {
        this.phi = phi;
        this.y = y;
        previous = Planes.zerosLike(y);
        u = Planes.zerosLike(y);
        z = Planes.zerosLike(y);
        s = Planes.zerosLike(y);
    }

    /** Makes the next step a plain one, after momentum has carried the estimate uphill. */
    void dropMomentum() {
        steps = 0;
    }

    /** Takes one proximal step of size lambda. It makes at least one pass of the filter, and more while allowed. */
    void step(Coupling coupling, int points, float lambda, int mostPasses, BooleanSupplier mayGoOn) {
        float momentum = steps / (steps + 3f);
        for (int i = 0; i < y.length; i++) {
            extrapolate(previous[i], y[i], momentum, points);
        }
        for (int pass = 0; pass < mostPasses && (pass == 0 || mayGoOn.getAsBoolean()); pass++) {
            Kernels.CHOSEN.project(previous, lambda, u, phi, z, points);
            coupling.conditionalGradient(z, s);
            Arrays.fill(sums, 0);
            for (int i = 0; i < y.length; i++) {
                Kernels.CHOSEN.gap(u[i], s[i], z[i], points, sums);
            }
            if (sums[0] <= 0) {
                break;
            }
            Planes.moveTowards(u, s, (float) Math.min(1, sums[0] / (lambda * sums[1])), points);
        }
        Kernels.CHOSEN.project(previous, lambda, u, phi, z, points);
        for (int i = 0; i < y.length; i++) {
            System.arraycopy(y[i], 0, previous[i], 0, points);
            System.arraycopy(z[i], 0, y[i], 0, points);
        }
        steps++;
    }

    private static void extrapolate(float[] previous, float[] y, float momentum, int points) {
        for (int a = 0; a < points; a++) {
            previous[a] = y[a] + momentum * (y[a] - previous[a]);
        }
    }

    float[][] estimate() {
        return y;
    }
}
