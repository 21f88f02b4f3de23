package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.List;

/** {@code K y}: the sum of several kernels applied to each plane, the self term included. */
final class PlainFilter {
    /** Points turned from planes into rows at a time; the tile stays in the first-level cache. */
    private static final int TILE = 128;

    private final List<Lattice> lattices;
    private final List<Table> tables;
    private final int points;

    PlainFilter(List<Lattice> lattices, int points) {
        this.lattices = lattices;
        this.points = points;
        tables = lattices.stream().map(lattice -> new Table()).toList();
    }

    /** Overwrites {@code out}, which may be {@code y}. */
    void apply(float[][] y, float[][] out) {
        int width = Kernels.CHOSEN.rowWidth(y.length);
        float[] tile = new float[TILE * width];
        float[][] values = new float[lattices.size()][];
        Arrays.setAll(values, k -> tables.get(k).clear(lattices.get(k), y.length));
        for (int first = 0; first < points; first += TILE) {
            int count = Math.min(TILE, points - first);
            toRows(y, first, count, tile, width);
            for (int k = 0; k < values.length; k++) {
                Kernels.CHOSEN.splat(lattices.get(k), first, count, tile, values[k], width);
            }
        }
        Arrays.setAll(values, k -> tables.get(k).blur(lattices.get(k)));
        for (int first = 0; first < points; first += TILE) {
            int count = Math.min(TILE, points - first);
            Arrays.fill(tile, 0);
            for (int k = 0; k < values.length; k++) {
                Lattice lattice = lattices.get(k);
                Kernels.CHOSEN.slice(lattice, first, count, values[k], lattice.gain(), tile, width);
            }
            toPlanes(tile, width, out, first, count);
        }
    }

    /** {@code K 1}: each point's total kernel weight. */
    float[] rowSums() {
        float[][] ones = new float[1][points];
        Arrays.fill(ones[0], 1);
        apply(ones, ones);
        return ones[0];
    }

    private static void toRows(float[][] planes, int first, int count, float[] tile, int width) {
        for (int i = 0; i < planes.length; i++) {
            float[] plane = planes[i];
            for (int a = 0; a < count; a++) {
                tile[a * width + i] = plane[first + a];
            }
        }
    }

    private static void toPlanes(float[] tile, int width, float[][] planes, int first, int count) {
        for (int i = 0; i < planes.length; i++) {
            float[] plane = planes[i];
            for (int a = 0; a < count; a++) {
                plane[first + a] = tile[a * width + i];
            }
        }
    }
}
