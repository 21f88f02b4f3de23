package dev.saccade.inference.active;

import java.util.function.IntConsumer;
import java.util.function.IntFunction;

/** The paper's probe: one region's unary at a time, from any function, up to a number of them. */
public final class RegionProbes implements Probes {
    private final IntFunction<float[]> costsOf;
    private int left;
    private int asked = -1;

    /** {@code costsOf} gives a region's cost for each label, and is called only for the regions that are chosen. */
    public RegionProbes(IntFunction<float[]> costsOf, int count) {
        this.costsOf = costsOf;
        left = count;
    }

    @Override
    public boolean canAfford() {
        return left > 0;
    }

    @Override
    public void submit(float[] scores, IntConsumer covered) {
        asked = 0;
        for (int region = 1; region < scores.length; region++) {
            asked = scores[region] > scores[asked] ? region : asked;
        }
        left--;
        covered.accept(asked);
    }

    @Override
    public void poll(Unaries unaries) {
        if (asked >= 0) {
            float[] costs = costsOf.apply(asked);
            for (int label = 0; label < unaries.labelCount(); label++) {
                unaries.means()[label][asked] = costs[label];
            }
            unaries.deviations()[asked] = 0;
            asked = -1;
        }
    }
}
