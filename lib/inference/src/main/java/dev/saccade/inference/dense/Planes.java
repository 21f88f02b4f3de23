package dev.saccade.inference.dense;

import java.util.Arrays;

/** Small operations on planar arrays. */
final class Planes {
    private Planes() {}

    /** Overwrites {@code planeOf} with each point's largest plane, the first on a tie. */
    static void argmax(float[][] y, int points, byte[] planeOf) {
        for (int a = 0; a < points; a++) {
            int best = 0;
            float top = y[0][a];
            for (int i = 1; i < y.length; i++) {
                if (y[i][a] > top) {
                    top = y[i][a];
                    best = i;
                }
            }
            planeOf[a] = (byte) best;
        }
    }

    static float[][] oneHot(byte[] planeOf, int planes) {
        float[][] y = new float[planes][planeOf.length];
        for (int a = 0; a < planeOf.length; a++) {
            y[planeOf[a] & 255][a] = 1;
        }
        return y;
    }

    static float[][] zerosLike(float[][] y) {
        return new float[y.length][y[0].length];
    }

    /** Moves {@code from} this share of the way to {@code to}. */
    static void moveTowards(float[][] from, float[][] to, float share, int points) {
        for (int i = 0; i < from.length; i++) {
            moveTowards(from[i], to[i], share, points);
        }
    }

    private static void moveTowards(float[] from, float[] to, float share, int points) {
        for (int a = 0; a < points; a++) {
            from[a] += share * (to[a] - from[a]);
        }
    }

    /** The dot product of {@code one - other} with {@code y}. */
    static double differenceDot(float[][] one, float[][] other, float[][] y, int points) {
        double[] sums = new double[2];
        for (int i = 0; i < y.length; i++) {
            Kernels.CHOSEN.gap(one[i], other[i], y[i], points, sums);
        }
        return sums[0];
    }

    /** New planes that hold the chosen points. */
    static float[][] gather(float[][] y, int[] chosen) {
        float[][] some = new float[y.length][chosen.length];
        for (int i = 0; i < y.length; i++) {
            for (int a = 0; a < chosen.length; a++) {
                some[i][a] = y[i][chosen[a]];
            }
        }
        return some;
    }

    /** The chosen planes, shared and not copied. */
    static float[][] pick(float[][] y, int[] planes) {
        return Arrays.stream(planes).mapToObj(i -> y[i]).toArray(float[][]::new);
    }
}
