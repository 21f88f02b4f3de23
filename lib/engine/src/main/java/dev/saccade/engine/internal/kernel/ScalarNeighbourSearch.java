package dev.saccade.engine.internal.kernel;

import java.util.Arrays;

/** Packs a descriptor's values into the bytes of a long, so that comparing two takes a few operations on longs. */
final class ScalarNeighbourSearch extends NeighbourSearch {
    /** The descriptor of the border, and the only negative one. */
    private static final long OUTSIDE = Long.MIN_VALUE;

    private static final long TOP_BITS = 0x8080808080808080L;
    private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;

    /** Indexed as the planes are. */
    private final long[] warpedDescriptors;

    ScalarNeighbourSearch(DescriptorPlanes current, DescriptorPlanes warped) {
        super(current, warped);
        warpedDescriptors = new long[warped.lightness.length];
        Arrays.fill(warpedDescriptors, OUTSIDE);
    }

    @Override
    public void prepare(int index, int count) {
        for (int at = index; at < index + count; at++) {
            warpedDescriptors[at] = descriptor(warped, at);
        }
    }

    @Override
    public void search(int index, int count, short[] steps) {
        for (int i = 0; i < count; i++) {
            long descriptor = descriptor(current, index + i);
            int ownDistance = distance(descriptor, warpedDescriptors[index + i]);
            steps[i] = (short) (ownDistance < NOISE_DISTANCE ? 0 : bestStep(descriptor, index + i, ownDistance));
        }
    }

    private int bestStep(long descriptor, int at, int ownDistance) {
        int best = ownDistance << STEP_BITS;
        // A ring is skipped if its penalty alone is too much.
        for (int first = 1; first < STEPS && STEP_COST[first] < best; first += DIRECTIONS) {
            int ringBest = Integer.MAX_VALUE;
            for (int direction = 0; direction < DIRECTIONS; direction++) {
                long other = warpedDescriptors[at + stepOffsets[first + direction]];
                int distance = other < 0 ? DescriptorPlanes.OUTSIDE : distance(descriptor, other);
                ringBest = Math.min(ringBest, (distance << STEP_BITS) + direction);
            }
            best = Math.min(best, ringBest + STEP_COST[first]);
        }
        return best & STEP_MASK;
    }

    private static long descriptor(DescriptorPlanes planes, int at) {
        short[] lightness = planes.lightness;
        int own = lightness[at] | (planes.red[at] << 8) | (planes.yellow[at] << 16);
        int around = lightness[at - 1]
                | (lightness[at + 1] << 8)
                | (lightness[at - planes.stride] << 16)
                | (lightness[at + planes.stride] << 24);
        return own | ((long) around << 32);
    }

    /** The sum of the absolute differences between the bytes of two descriptors. */
    private static int distance(long one, long other) {
        long atLeast = ((one | TOP_BITS) - other) & TOP_BITS;
        long swap = (one ^ other) & (atLeast - (atLeast >>> 7));
        long gaps = (other ^ swap) - (one ^ swap);
        return (int) ((((gaps & EVEN_BYTES) + ((gaps >>> 8) & EVEN_BYTES)) * 0x0001000100010001L) >>> 48);
    }
}
