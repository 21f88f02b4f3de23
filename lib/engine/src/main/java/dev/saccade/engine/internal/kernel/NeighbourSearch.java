package dev.saccade.engine.internal.kernel;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds, for cells of the current frame, the nearby cell of a warped earlier frame that they resemble most. A cell's
 * descriptor is seven values: its lightness, its two colour channels, and the lightness of its four neighbours. The
 * distance between two descriptors is the sum of their absolute differences. A workspace for one thread.
 */
public abstract class NeighbourSearch {
    /** The greatest distance along either axis, in cells, from a searched cell to one that is read. */
    public static final int REACH = 9;

    /** The neighbours tried lie on rings at these distances. */
    static final int[] RINGS = {1, 3, REACH - 1};

    static final int DIRECTIONS = 8;
    /** Steps to neighbours are numbered ring by ring from 1. Step 0 stays on the cell itself. */
    static final int STEPS = 1 + DIRECTIONS * RINGS.length;
    /** A cost has its step in this many low bits, so that {@code min} selects the step without a branch. */
    static final int STEP_BITS = 5;

    static final int STEP_MASK = (1 << STEP_BITS) - 1;
    /** A smaller distance between two descriptors is noise, and the cell is not searched for. */
    static final int NOISE_DISTANCE = 20;
    /** A neighbour at radius r must match better than the cell's own position by this times (r + 1). */
    private static final int PENALTY_PER_CELL = 3;

    private static final int[] STEP_X = steps(StrictMath::cos);
    private static final int[] STEP_Y = steps(StrictMath::sin);

    /** What each step adds to its shifted distance to make its cost: its penalty, and its number. */
    static final int[] STEP_COST = IntStream.range(0, STEPS)
            .map(step -> step == 0 ? 0 : ((PENALTY_PER_CELL * (radius(step) + 1)) << STEP_BITS) | step)
            .toArray();

    final DescriptorPlanes current;
    final DescriptorPlanes warped;
    /** What each step adds to an index of the planes. */
    final int[] stepOffsets;

    NeighbourSearch(DescriptorPlanes current, DescriptorPlanes warped) {
        this.current = current;
        this.warped = warped;
        stepOffsets = IntStream.range(0, STEPS)
                .map(step -> STEP_Y[step] * warped.stride + STEP_X[step])
                .toArray();
    }

    private static int radius(int step) {
        return step == 0 ? 0 : RINGS[(step - 1) / DIRECTIONS];
    }

    private static int[] steps(DoubleUnaryOperator along) {
        return IntStream.range(0, STEPS)
                .map(step -> (int) Math.round(radius(step) * along.applyAsDouble((step - 1) * Math.PI / 4)))
                .toArray();
    }

    /** The columns that a step moves by. */
    public static int stepX(int step) {
        return STEP_X[step];
    }

    /** The rows that a step moves by. */
    public static int stepY(int step) {
        return STEP_Y[step];
    }

    /** Takes note of a run of warped cells. Call it for all that a search can reach, once all of them are written. */
    public abstract void prepare(int index, int count);

    /**
     * Overwrites the start of {@code steps} with the best step for each of a run of cells. No step leaves the frame.
     *
     * @param steps longer than the run by {@link Kernels#MIN_WIDTH}; that part may be overwritten too
     */
    public abstract void search(int index, int count, short[] steps);
}
