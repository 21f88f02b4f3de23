package dev.saccade.engine.internal.image;

/** Indices and weights for linear interpolation along one axis of an image, from one resolution to another. */
public final class AxisInterpolation {
    private final int[] before;
    private final int[] after;
    private final float[] weight;
    private final int[] first;

    /** Maps {@code to} output samples onto {@code from} source samples that span the same length. */
    public AxisInterpolation(int from, int to) {
        before = new int[to];
        after = new int[to];
        weight = new float[to];
        for (int i = 0; i < to; i++) {
            float at = Math.max(0, Math.min(from - 1, (i + 0.5f) * from / to - 0.5f));
            before[i] = (int) at;
            after[i] = Math.min(from - 1, before[i] + 1);
            weight[i] = at - before[i];
        }
        first = new int[from + 1];
        for (int sample = 0, i = 0; sample <= from; sample++) {
            while (i < to && before[i] < sample) {
                i++;
            }
            first[sample] = i;
        }
    }

    /**
     * The first output sample at or after a source sample. The outputs from there up to {@code first(sample + 1)} are
     * those that lie between this source sample and the next.
     */
    public int first(int sample) {
        return first[sample];
    }

    /** The source sample at or before output sample {@code i}. */
    public int before(int i) {
        return before[i];
    }

    /** The next source sample, or the last. */
    public int after(int i) {
        return after[i];
    }

    /** The nearer of {@link #before} and {@link #after}. */
    public int nearest(int i) {
        return weight[i] < 0.5f ? before[i] : after[i];
    }

    /** The weight of {@link #after}. */
    public float weight(int i) {
        return weight[i];
    }

    /** Overwrites {@code out} from {@code offset} with a row of source samples, interpolated. */
    public void interpolate(float[] row, float[] out, int offset) {
        for (int i = 0; i < weight.length; i++) {
            float first = row[before[i]];
            out[offset + i] = first + weight[i] * (row[after[i]] - first);
        }
    }
}
