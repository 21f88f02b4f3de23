package dev.saccade.engine.internal.motion;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.kernel.DescriptorPlanes;
import dev.saccade.engine.internal.kernel.Kernels;
import dev.saccade.engine.internal.kernel.NeighbourSearch;
import dev.saccade.engine.internal.kernel.RowOrigins;

/**
 * Corrects a flow cell by cell near class boundaries. A workspace for one grid.
 *
 * <p>Patch-based flow blurs motion across an object's edge, and background that an object uncovers has no match at all,
 * so a moving object would leave a trail of its label. Here the previous frame is warped along the flow. A cell that
 * differs from the warped frame at its own position takes the origin of the nearby warped cell that it resembles most.
 */
final class BoundaryFlowRefiner {
    private static final int UNIT = RowOrigins.UNIT;
    private static final int FRACTION_BITS = RowOrigins.FRACTION_BITS;

    private final int width;
    private final DescriptorPlanes current;
    /** The earlier frame warped along the flow. Around the boundary tiles it holds the current frame. */
    private final DescriptorPlanes warped;

    private final RowOrigins origins;
    private final NeighbourSearch search;
    /** The search's result for one run. */
    private final short[] runSteps;
    /**
     * The cells whose flow is to change. Changes are applied at the end, so that every cell reads the original flow.
     */
    private final int[] changed;

    private final byte[] changedSteps;
    private final float[] changedX;
    private final float[] changedY;
    private int count;

    /** Prepares for a grid. */
    BoundaryFlowRefiner(Size grid) {
        width = grid.width();
        current = new DescriptorPlanes(width, grid.height());
        warped = new DescriptorPlanes(width, grid.height());
        // Interpolation reads the next cell too, so a position stays just short of the last.
        origins = new RowOrigins(width, UNIT * (width - 1) - 1, UNIT * (grid.height() - 1) - 1);
        search = Kernels.CHOSEN.neighbourSearch(current, warped);
        runSteps = new short[width + Kernels.MIN_WIDTH];
        changed = new int[grid.area()];
        changedSteps = new byte[grid.area()];
        changedX = new float[grid.area()];
        changedY = new float[grid.area()];
    }

    /**
     * Refines, in place, the flow between two Lab frames, of which the second is brighter by {@code exposureChange}.
     */
    void refine(Flow flow, byte[][] before, byte[][] now, float exposureChange, BoundaryTiles tiles) {
        tiles.tiles().forEachRunNear(NeighbourSearch.REACH, (start, end, y) -> {
            Kernels.CHOSEN.describe(now, y, start, end, current);
            warped.copyFrom(current, current.index(start, y), end - start);
        });
        int scaledExposureChange = Math.round(UNIT * UNIT * exposureChange);
        tiles.forEachRun((start, end, y) -> {
            Kernels.CHOSEN.findOrigins(flow.x(), flow.y(), y, start, end, origins);
            warp(before, scaledExposureChange, start, end, y);
        });
        tiles.tiles()
                .forEachRunNear(
                        NeighbourSearch.REACH - 1,
                        (start, end, y) -> search.prepare(warped.index(start, y), end - start));
        count = 0;
        tiles.forEachRun(this::listChanges);
        applyChanges(flow);
    }

    /** Warps a run of the earlier frame: its lightness bilinearly, and its colour from the nearest cell. */
    private void warp(byte[][] before, int scaledExposureChange, int start, int end, int y) {
        byte[] lightness = before[0];
        int row = warped.index(0, y);
        for (int x = start; x < end; x++) {
            int right = origins.x()[x] & (UNIT - 1);
            int down = origins.y()[x] & (UNIT - 1);
            int corner = (origins.y()[x] >> FRACTION_BITS) * width + (origins.x()[x] >> FRACTION_BITS);
            int above = interpolate(lightness[corner] & 255, lightness[corner + 1] & 255, right);
            int below = interpolate(lightness[corner + width] & 255, lightness[corner + width + 1] & 255, right);
            int scaled = interpolate(above, below, down) + scaledExposureChange + UNIT * UNIT / 2;
            int nearest = corner + (right >> (FRACTION_BITS - 1)) + (down >> (FRACTION_BITS - 1)) * width;
            warped.set(
                    row + x,
                    Flow.clamp(scaled >> (2 * FRACTION_BITS + 1), 127),
                    before[1][nearest],
                    before[2][nearest]);
        }
    }

    /** The value at {@code weight / UNIT} of the way between two others, times {@code UNIT}. */
    private static int interpolate(int from, int to, int weight) {
        return from * UNIT + (to - from) * weight;
    }

    /** Lists the cells of a run that match a neighbouring warped cell better than their own. */
    private void listChanges(int start, int end, int y) {
        search.search(current.index(start, y), end - start, runSteps);
        int listed = count;
        for (int i = 0; i < end - start; i++) {
            // Which cells change is too irregular for a branch. Each is written, and the next overwrites it if it
            // stays.
            changed[listed] = y * width + start + i;
            changedSteps[listed] = (byte) runSteps[i];
            listed += Math.min(1, runSteps[i]);
        }
        count = listed;
    }

    private void applyChanges(Flow flow) {
        for (int i = 0; i < count; i++) {
            int stepX = NeighbourSearch.stepX(changedSteps[i]);
            int stepY = NeighbourSearch.stepY(changedSteps[i]);
            int other = changed[i] + stepY * width + stepX;
            changedX[i] = flow.x()[other] + stepX;
            changedY[i] = flow.y()[other] + stepY;
        }
        for (int i = 0; i < count; i++) {
            flow.x()[changed[i]] = changedX[i];
            flow.y()[changed[i]] = changedY[i];
        }
    }
}
