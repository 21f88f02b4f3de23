package dev.saccade.engine.image;

/** Where each sample along one side of an image falls among the samples of another resolution. */
public final class Axis {
    private final int[] before;
    private final int[] after;
    private final float[] share;

    /** Maps {@code to} samples onto {@code from} that span the same length, centre to centre. */
    public Axis(int from, int to) {
        before = new int[to];
        after = new int[to];
        share = new float[to];
        for (int i = 0; i < to; i++) {
            float at = Math.max(0, Math.min(from - 1, (i + 0.5f) * from / to - 0.5f));
            before[i] = (int) at;
            after[i] = Math.min(from - 1, before[i] + 1);
            share[i] = at - before[i];
        }
    }

    /** The source sample at or before this one. */
    public int before(int i) {
        return before[i];
    }

    /** The next source sample, or the last. */
    public int after(int i) {
        return after[i];
    }

    /** The weight of {@link #after}. */
    public float share(int i) {
        return share[i];
    }

    /** Overwrites {@code out} from {@code offset} with a row of source samples, interpolated. */
    public void interpolate(float[] row, float[] out, int offset) {
        for (int i = 0; i < share.length; i++) {
            float first = row[before[i]];
            out[offset + i] = first + share[i] * (row[after[i]] - first);
        }
    }
}
