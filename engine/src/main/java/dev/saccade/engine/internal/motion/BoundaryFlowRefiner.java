package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Corrects a flow cell by cell near class boundaries. A workspace for one grid.
 *
 * <p>Patch-based flow blurs motion across an object's edge, and background that an object uncovers has no match at all,
 * so a moving object would leave a trail of its label. Here the previous frame is warped along the flow. A cell that
 * differs from the warped frame at its own position takes the origin of the nearby warped cell that it resembles most.
 *
 * <p>Cells are compared by a descriptor of seven 7-bit values, one in each byte of a long: the cell's lightness, its
 * two colour channels, and the lightness of its four neighbours. Comparing two takes a few operations on whole longs.
 */
final class BoundaryFlowRefiner {
    /** The neighbours tried lie on rings at these distances, eight to a ring. */
    private static final int[] RINGS = {1, 3, 8};
    /** A smaller distance between two descriptors is noise. */
    private static final int NOISE_DISTANCE = 20;
    /** A neighbour at radius r must match better than the cell's own position by this times (r + 1). */
    private static final int PENALTY_PER_CELL = 3;
    /** Colour tells classes apart better than lightness does, but varies far less, so it is stretched by this. */
    private static final int COLOUR_GAIN = 5;

    private static final int BORDER = RINGS[RINGS.length - 1];
    /** The offsets of the neighbours, ring by ring. */
    private static final int[] STEP_X = steps(StrictMath::cos);

    private static final int[] STEP_Y = steps(StrictMath::sin);
    /**
     * The descriptor outside the frame. It sets the otherwise unused eighth byte, which puts it far from every real
     * cell.
     */
    private static final long OUTSIDE = 0x7f000000;

    private static final long TOP_BITS = 0x8080808080808080L;
    private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;
    private static final int[] STRETCHED = IntStream.range(0, 256)
            .map(value -> Math.max(0, Math.min(127, 64 + COLOUR_GAIN * (value - 128))))
            .toArray();

    private final int width;
    private final int height;
    /** The row length of {@code warpedDescriptors}, which has a border as wide as the largest ring. */
    private final int stride;
    /** The current frame, one int a cell: lightness in the low byte, and the two colour channels in the next two. */
    private final int[] current;
    /**
     * The earlier frame warped along the flow, packed in the same way. Outside the boundary tiles it holds the current
     * frame.
     */
    private final int[] warped;

    private final long[] warpedDescriptors;
    /**
     * The cells whose flow is to change. Changes are applied at the end, so that every cell reads the original flow.
     */
    private final int[] changed;

    private final float[] changedX;
    private final float[] changedY;
    private int count;

    /** Prepares for a grid. */
    BoundaryFlowRefiner(Size grid) {
        width = grid.width();
        height = grid.height();
        stride = width + 2 * BORDER;
        current = new int[grid.area()];
        warped = new int[grid.area()];
        warpedDescriptors = new long[stride * (height + 2 * BORDER)];
        Arrays.fill(warpedDescriptors, OUTSIDE);
        changed = new int[grid.area()];
        changedX = new float[grid.area()];
        changedY = new float[grid.area()];
    }

    private static int[] steps(DoubleUnaryOperator along) {
        return IntStream.range(0, 8 * RINGS.length)
                .map(i -> (int) Math.round(RINGS[i / 8] * along.applyAsDouble(i * Math.PI / 4)))
                .toArray();
    }

    /**
     * Refines, in place, the flow between two Lab frames, of which the second is brighter by {@code exposureChange}.
     */
    void refine(Flow flow, byte[][] before, byte[][] now, float exposureChange, BoundaryTiles tiles) {
        pack(now);
        System.arraycopy(current, 0, warped, 0, current.length);
        tiles.forEachRun((start, end, y) -> warp(flow, before, Math.round(256 * exposureChange), start, end, y));
        for (int y = 1; y < height - 1; y++) {
            describeRow(y);
        }
        count = 0;
        tiles.forEachRun((start, end, y) -> match(flow, start, end, y));
        for (int i = 0; i < count; i++) {
            flow.x()[changed[i]] = changedX[i];
            flow.y()[changed[i]] = changedY[i];
        }
    }

    private void pack(byte[][] lab) {
        byte[] lightness = lab[0];
        byte[] red = lab[1];
        byte[] yellow = lab[2];
        for (int at = 0; at < current.length; at++) {
            current[at] = ((lightness[at] >> 1) & 127) | colour(red[at], yellow[at]);
        }
    }

    private void describeRow(int y) {
        for (int at = y * width, end = at + width, to = (y + BORDER) * stride + BORDER; at < end; at++, to++) {
            warpedDescriptors[to] = descriptor(warped, at);
        }
    }

    /** Warps part of a row of the earlier frame. Positions are in sixteenths of a cell. */
    private void warp(Flow flow, byte[][] before, int exposureChange, int start, int end, int y) {
        float[] flowX = flow.x();
        float[] flowY = flow.y();
        byte[] lightness = before[0];
        byte[] red = before[1];
        byte[] yellow = before[2];
        int lastX = 16 * (width - 1) - 1;
        int lastY = 16 * (height - 1) - 1;
        for (int x = start, at = y * width + start; x < end; x++, at++) {
            int fromX = Flow.clamp((int) (16 * (x + flowX[at]) + 0.5f), lastX);
            int fromY = Flow.clamp((int) (16 * (y + flowY[at]) + 0.5f), lastY);
            int right = fromX & 15;
            int down = fromY & 15;
            int corner = (fromY >> 4) * width + (fromX >> 4);
            int above = (lightness[corner] & 255) * (16 - right) + (lightness[corner + 1] & 255) * right;
            int below =
                    (lightness[corner + width] & 255) * (16 - right) + (lightness[corner + width + 1] & 255) * right;
            int nearest = corner + (right >> 3) + (down >> 3) * width;
            warped[at] = Flow.clamp((above * (16 - down) + below * down + exposureChange + 128) >> 9, 127)
                    | colour(red[nearest], yellow[nearest]);
        }
    }

    private static int colour(byte red, byte yellow) {
        return (STRETCHED[red & 255] << 8) | (STRETCHED[yellow & 255] << 16);
    }

    private long descriptor(int[] packed, int at) {
        int around = (packed[at - 1] & 127)
                | ((packed[at + 1] & 127) << 8)
                | ((packed[at - width] & 127) << 16)
                | (packed[at + width] << 24);
        return packed[at] | ((long) around << 32);
    }

    /** Lists the cells in part of a row that match a neighbouring warped cell better than their own. */
    private void match(Flow flow, int start, int end, int y) {
        if (y == 0 || y == height - 1) {
            return;
        }
        for (int x = start, at = y * width + start, place = (y + BORDER) * stride + BORDER + start;
                x < end;
                x++, at++, place++) {
            long descriptor = descriptor(current, at);
            int ownDistance = distance(descriptor, warpedDescriptors[place]);
            int step = ownDistance < NOISE_DISTANCE ? -1 : bestStep(descriptor, place, ownDistance);
            if (step >= 0) {
                int other = Flow.clamp(y + STEP_Y[step], height - 1) * width + Flow.clamp(x + STEP_X[step], width - 1);
                changed[count] = at;
                changedX[count] = flow.x()[other] + STEP_X[step];
                changedY[count++] = flow.y()[other] + STEP_Y[step];
            }
        }
    }

    /**
     * The index of the neighbour that matches a descriptor best, or -1 if none beats {@code ownDistance}. The index is
     * kept in the low byte of each cost, so that {@code min} selects it without a branch.
     */
    private int bestStep(long descriptor, int place, int ownDistance) {
        int best = ownDistance << 8;
        for (int ring = 0; ring < RINGS.length; ring++) {
            int radius = RINGS[ring];
            int penalty = PENALTY_PER_CELL * (radius + 1);
            if (penalty >= best >> 8) {
                break;
            }
            int diagonal = STEP_X[8 * ring + 1];
            int below = Math.min(
                    Math.min(cost(descriptor, place + radius, 0), cost(descriptor, place + diagonal * (stride + 1), 1)),
                    Math.min(
                            cost(descriptor, place + radius * stride, 2),
                            cost(descriptor, place + diagonal * (stride - 1), 3)));
            int above = Math.min(
                    Math.min(cost(descriptor, place - radius, 4), cost(descriptor, place - diagonal * (stride + 1), 5)),
                    Math.min(
                            cost(descriptor, place - radius * stride, 6),
                            cost(descriptor, place - diagonal * (stride - 1), 7)));
            best = Math.min(best, Math.min(below, above) + (penalty << 8) + 8 * ring + 1);
        }
        return (best & 255) - 1;
    }

    private int cost(long descriptor, int place, int direction) {
        return (distance(descriptor, warpedDescriptors[place]) << 8) | direction;
    }

    /** The sum of the absolute differences between the bytes of two descriptors. */
    private static int distance(long one, long other) {
        long atLeast = ((one | TOP_BITS) - other) & TOP_BITS;
        long swap = (one ^ other) & (atLeast - (atLeast >>> 7));
        long gaps = (other ^ swap) - (one ^ swap);
        return (int) ((((gaps & EVEN_BYTES) + ((gaps >>> 8) & EVEN_BYTES)) * 0x0001000100010001L) >>> 48);
    }
}
