package dev.saccade.engine.internal.kernel;

import static dev.saccade.engine.internal.kernel.Vectors.SHORTS;
import static dev.saccade.engine.internal.kernel.Vectors.exact;
import static dev.saccade.engine.internal.kernel.Vectors.load;

import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;

/** Tries each step for sixteen cells of a row at once. */
final class VectorNeighbourSearch extends NeighbourSearch {
    /** More than the distance between any two real cells, and small enough that its cost fits in a short. */
    private static final short MAX_DISTANCE = 900;

    VectorNeighbourSearch(DescriptorPlanes current, DescriptorPlanes warped) {
        super(current, warped);
    }

    @Override
    public void prepare(int index, int count) {
        // The search reads the planes as they are.
    }

    @Override
    public void search(int index, int count, short[] steps) {
        for (int i = 0; i < count; i += SHORTS.length()) {
            searchVector(index + i, steps, i);
        }
    }

    private void searchVector(int at, short[] steps, int to) {
        int stride = current.stride;
        ShortVector centre = load(current.lightness, at);
        ShortVector left = load(current.lightness, at - 1);
        ShortVector right = load(current.lightness, at + 1);
        ShortVector above = load(current.lightness, at - stride);
        ShortVector below = load(current.lightness, at + stride);
        ShortVector red = load(current.red, at);
        ShortVector yellow = load(current.yellow, at);
        short[] lightness = warped.lightness;
        ShortVector best = ShortVector.broadcast(SHORTS, Short.MAX_VALUE);
        ShortVector cost = best;
        // Step 0 comes last, so that its cost is at hand after the loop.
        for (int step = STEPS - 1; step >= 0; step--) {
            int other = at + stepOffsets[step];
            cost = centre.sub(load(lightness, other))
                    .abs()
                    .add(left.sub(load(lightness, other - 1)).abs())
                    .add(right.sub(load(lightness, other + 1)).abs())
                    .add(above.sub(load(lightness, other - stride)).abs())
                    .add(below.sub(load(lightness, other + stride)).abs())
                    .add(red.sub(load(warped.red, other)).abs())
                    .add(yellow.sub(load(warped.yellow, other)).abs())
                    .min(MAX_DISTANCE)
                    .lanewise(VectorOperators.LSHL, STEP_BITS)
                    .add((short) STEP_COST[step]);
            best = exact(best).min(cost);
        }
        exact(best)
                .and((short) STEP_MASK)
                .blend((short) 0, exact(cost).lt((short) (NOISE_DISTANCE << STEP_BITS)))
                .intoArray(steps, to);
    }
}
