package dev.saccade.inference.dense;

import java.util.Arrays;
import java.util.List;

/** Couples each label's plane through the same lattices. */
final class LatticeCoupling implements Coupling {
    private final List<Lattice> lattices;
    private final int points;
    private final OrderedFilter filter;
    private final float[][] mass;

    LatticeCoupling(List<Lattice> lattices, int points, int levels) {
        this.lattices = lattices;
        this.points = points;
        filter = new OrderedFilter(levels);
        mass = lattices.stream().map(OrderedFilter::mass).toArray(float[][]::new);
    }

    @Override
    public void conditionalGradient(float[][] z, float[][] s) {
        for (int i = 0; i < z.length; i++) {
            Arrays.fill(s[i], 0, points, 0);
            if (filter.order(z[i], points)) {
                for (int k = 0; k < mass.length; k++) {
                    filter.addTo(s[i], lattices.get(k), mass[k]);
                }
            }
        }
    }
}
