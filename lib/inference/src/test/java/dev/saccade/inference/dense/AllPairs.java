package dev.saccade.inference.dense;

import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The plainly correct twin of a lattice: every pair's kernel, written out. */
record AllPairs(double[][] kernel) implements Coupling {
    static AllPairs of(float[][] features, double weight) {
        int points = features[0].length;
        double[][] kernel = new double[points][points];
        for (int a = 0; a < points; a++) {
            for (int b = 0; b < points; b++) {
                double squared = 0;
                for (float[] plane : features) {
                    squared += Math.pow(plane[a] - plane[b], 2);
                }
                kernel[a][b] = weight * Math.exp(-squared / 2);
            }
        }
        return new AllPairs(kernel);
    }

    static float[][] random(Random random, int planes, int points, float most) {
        float[][] values = new float[planes][points];
        for (float[] plane : values) {
            for (int a = 0; a < points; a++) {
                plane[a] = most * random.nextFloat();
            }
        }
        return values;
    }

    @Override
    public void conditionalGradient(float[][] z, float[][] s) {
        for (int i = 0; i < z.length; i++) {
            for (int a = 0; a < kernel.length; a++) {
                double sum = 0;
                for (int b = 0; b < kernel.length; b++) {
                    sum += kernel[a][b] * Math.signum(z[i][b] - z[i][a]);
                }
                s[i][a] = (float) sum;
            }
        }
    }

    double energy(float[][] phi, IntUnaryOperator labelOf) {
        double energy = 0;
        for (int a = 0; a < kernel.length; a++) {
            int label = labelOf.applyAsInt(a);
            energy += phi[label][a];
            for (int b = 0; b < kernel.length; b++) {
                energy += label != labelOf.applyAsInt(b) ? kernel[a][b] : 0;
            }
        }
        return energy;
    }

    /** The sum of the differences, as a share of the sum of the exact values. */
    static double error(float[] values, float[] exact) {
        return IntStream.range(0, exact.length)
                        .mapToDouble(a -> Math.abs(values[a] - exact[a]))
                        .sum()
                / IntStream.range(0, exact.length)
                        .mapToDouble(a -> Math.abs(exact[a]))
                        .sum();
    }
}
