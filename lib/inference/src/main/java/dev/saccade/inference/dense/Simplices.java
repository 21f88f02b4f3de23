package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Finds the lattice simplex around each point of a batch, and the point's barycentric weights.
 *
 * <p>A vertex is known by a random linear hash of its coordinates. That makes a neighbour's key one addition and
 * puts no limit on a feature's range; two of a million vertices share a key with odds under one in a million.
 * Every step runs over the whole batch without a branch, so the compiler can vectorise it.
 */
final class Simplices {
    static final int BATCH = 256;
    /** Adding and subtracting this rounds a float to a whole number. */
    private static final float ROUNDER = 3 << 22;
    /** Turns any difference that matters into at least 1, for a comparison without a branch. */
    private static final float STEEP = 1e30f;

    private final int corners;
    private final long[] multipliers;
    private final long[] axisSteps;
    private final float[][] residuals;
    private final float[][] nearest;
    private final float[][] ranks;
    private final float[] sum = new float[BATCH];
    private final long[] origins = new long[BATCH];
    private final float[] sorted;
    private final long[] sortedSteps;

    Simplices(int dimensions) {
        corners = dimensions + 1;
        multipliers = new SplittableRandom(corners)
                .longs(corners)
                .map(value -> value | 1)
                .toArray();
        long all = Arrays.stream(multipliers).sum();
        axisSteps = Arrays.stream(multipliers).map(one -> all - corners * one).toArray();
        residuals = new float[corners][BATCH];
        nearest = new float[corners][BATCH];
        ranks = new float[corners][BATCH];
        sorted = new float[BATCH * corners];
        sortedSteps = new long[BATCH * corners];
    }

    /** How far features are stretched, so that splat, blur and slice add up to unit variance. */
    static double stretch(int dimensions) {
        return Math.sqrt(2.0 / 3) * (dimensions + 1);
    }

    /** What to add to a vertex's key for that of its next neighbour along an axis. */
    long axisStep(int axis) {
        return axisSteps[axis];
    }

    /** Takes a batch of points, whose planar features are in standard deviations. */
    void load(float[][] features, int first, int count) {
        lift(features, first, count);
        Arrays.fill(sum, 0);
        for (int i = 0; i < corners; i++) {
            round(residuals[i], nearest[i], sum, count);
        }
        for (int i = 0; i < corners; i++) {
            System.arraycopy(sum, 0, ranks[i], 0, count);
        }
        for (int i = 0; i < corners; i++) {
            for (int j = i + 1; j < corners; j++) {
                compare(residuals[i], residuals[j], ranks[i], ranks[j], count);
            }
        }
    }

    /** Lifts onto the hyperplane whose coordinates sum to zero, in units of the lattice's period. */
    private void lift(float[][] features, int first, int count) {
        Arrays.fill(sum, 0);
        for (int i = corners - 1; i > 0; i--) {
            float scale = (float) (stretch(corners - 1) / Math.sqrt(i * (i + 1.0)) / corners);
            float[] lifted = residuals[i];
            float weight = i;
            System.arraycopy(features[i - 1], first, lifted, 0, count);
            for (int a = 0; a < count; a++) {
                float scaled = scale * lifted[a];
                lifted[a] = sum[a] - weight * scaled;
                sum[a] += scaled;
            }
        }
        System.arraycopy(sum, 0, residuals[0], 0, count);
    }

    private static void round(float[] residual, float[] whole, float[] sum, int count) {
        for (int a = 0; a < count; a++) {
            float rounded = residual[a] + ROUNDER - ROUNDER;
            whole[a] = rounded;
            residual[a] -= rounded;
            sum[a] += rounded;
        }
    }

    private static void compare(float[] one, float[] other, float[] oneRank, float[] otherRank, int count) {
        for (int a = 0; a < count; a++) {
            float less = Math.min(1, Math.max(0, (other[a] - one[a]) * STEEP)) + ROUNDER - ROUNDER;
            oneRank[a] += less;
            otherRank[a] += 1 - less;
        }
    }

    /** Overwrites one key and one weight for each corner of each point of the batch, point by point. */
    void corners(int count, long[] keys, float[] weights, int firstWeight) {
        Arrays.fill(origins, 0);
        for (int i = 0; i < corners; i++) {
            sortAxis(i, count);
        }
        for (int a = 0, at = 0; a < count; a++, at += corners) {
            long key = origins[a] * corners;
            keys[at] = key;
            weights[firstWeight + at] = 1 + sorted[at + corners - 1] - sorted[at];
            for (int corner = 1, from = at + corners - 1; corner < corners; corner++, from--) {
                key += sortedSteps[from];
                keys[at + corner] = key;
                weights[firstWeight + at + corner] = sorted[from - 1] - sorted[from];
            }
        }
    }

    /** Puts one coordinate of each point in the place of its rank. */
    private void sortAxis(int axis, int count) {
        float[] rankOf = ranks[axis];
        float[] whole = nearest[axis];
        float[] residual = residuals[axis];
        long multiplier = multipliers[axis];
        long step = axisSteps[axis];
        for (int a = 0, at = 0; a < count; a++, at += corners) {
            int rank = toInt(rankOf[a]);
            // Rounding may have left the hyperplane; the coordinates ranked out of range bring it back.
            int wrap = (rank >>> 31) - ((corners - 1 - rank) >>> 31);
            rank += wrap * corners;
            origins[a] += (toInt(whole[a]) + wrap) * multiplier;
            sorted[at + rank] = residual[a] - wrap;
            sortedSteps[at + rank] = step;
        }
    }

    /** Faster than a cast, which must allow for NaN. */
    private static int toInt(float whole) {
        return Float.floatToRawIntBits(whole + ROUNDER) - Float.floatToRawIntBits(ROUNDER);
    }
}
