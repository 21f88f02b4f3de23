package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.List;

/**
 * The kernels applied to a labelling: for each label, how much kernel weight joins a point to the points that have it.
 * A point splats into one column only, so this is several times cheaper than a {@link PlainFilter} of one-hot planes.
 */
final class LabelFilter {
    /** The column of a point that takes no part. */
    static final byte ABSENT = -1;

    private final List<Lattice> lattices;
    private final List<Table> tables;
    private final float[][] blurred;
    private float[] splatted = new float[0];

    LabelFilter(List<Lattice> lattices) {
        this.lattices = lattices;
        tables = lattices.stream().map(lattice -> new Table()).toList();
        blurred = new float[lattices.size()][];
    }

    /**
     * Splats and blurs a labelling, for {@link #slice} to read.
     *
     * @param columnOf each point's label, numbered from 0 to {@code columns}, or {@link #ABSENT}
     * @param amount the number of pixels that each point stands for
     */
    void apply(byte[] columnOf, int columns, float amount) {
        for (int k = 0; k < blurred.length; k++) {
            splat(k, columnOf, columns, amount);
            blurred[k] = tables.get(k).blur(lattices.get(k));
        }
    }

    private float[] splat(int k, byte[] columnOf, int columns, float amount) {
        Lattice lattice = lattices.get(k);
        float[] values = tables.get(k).clear(lattice, columns);
        int width = width();
        for (int a = 0; a < columnOf.length; a++) {
            if (columnOf[a] != ABSENT) {
                lattice.splat(a, amount, values, width, columnOf[a] & 255);
            }
        }
        return values;
    }

    /** The length of a row of {@link #slice}. */
    int width() {
        return tables.get(0).width();
    }

    /** Overwrites {@code rows} with the weight of each column at {@code count} points from {@code first}. */
    void slice(int first, int count, float[] rows) {
        Arrays.fill(rows, 0, count * width(), 0);
        for (int k = 0; k < blurred.length; k++) {
            Kernels.CHOSEN.slice(
                    lattices.get(k), first, count, blurred[k], lattices.get(k).gain(), rows, width());
        }
    }

    /**
     * The kernels' sum over ordered pairs of points in different columns. No slicing is needed: it is a dot product of
     * the splatted labels with their blur.
     */
    double disagreement(byte[] columnOf, int columns) {
        double sum = 0;
        for (int k = 0; k < blurred.length; k++) {
            Lattice lattice = lattices.get(k);
            float[] values = splat(k, columnOf, columns, 1);
            int length = lattice.rows() * width();
            if (splatted.length < length) {
                splatted = new float[length];
            }
            System.arraycopy(values, 0, splatted, 0, length);
            blurred[k] = tables.get(k).blur(lattice);
            sum += lattice.gain() * acrossColumns(blurred[k], length, width(), columns);
        }
        return sum;
    }

    private double acrossColumns(float[] blur, int length, int width, int columns) {
        double sum = 0;
        for (int row = width; row < length; row += width) {
            double total = 0;
            double blurredTotal = 0;
            double same = 0;
            for (int at = row; at < row + columns; at++) {
                total += splatted[at];
                blurredTotal += blur[at];
                same += (double) splatted[at] * blur[at];
            }
            sum += total * blurredTotal - same;
        }
        return sum;
    }
}
