package dev.saccade.engine.internal.hint;

import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The motion of a set of cells as a whole: the offset, in cells, to its place in the neighbouring frame. */
record Shift(float x, float y) {
    static final Shift NONE = new Shift(0, 0);

    /** Enough cells to compare two shifts, however large the region. */
    private static final int SAMPLES = 300;

    /** In levels. A cell that is hidden in the neighbour must not outweigh several that match. */
    private static final float MAX_ERROR = 30;

    /**
     * The shift that best matches a region's colours with the neighbouring frame: none, the median flow, or a guess.
     * The median alone will not do, since the flow spreads an object's motion over plain surroundings.
     */
    static Shift of(FramePair pair, Region region, Shift guess) {
        return of(pair, region.sample(SAMPLES, pair.grid()), guess);
    }

    /** The same for the whole frame. */
    static Shift ofCamera(FramePair pair) {
        // Steps of the golden ratio spread the samples over rows and columns alike.
        int[] cells = IntStream.range(0, SAMPLES)
                .map(i -> (int) (i * 0.6180339887 % 1 * pair.grid().area()))
                .toArray();
        return of(pair, cells, NONE);
    }

    private static Shift of(FramePair pair, int[] cells, Shift guess) {
        int width = pair.grid().width();
        return cells.length == 0
                ? guess
                : best(List.of(NONE, medianFlow(pair, cells), guess), candidate -> {
                    float error = 0;
                    for (int at : cells) {
                        error += Math.min(MAX_ERROR, pair.error(at % width, at / width, candidate));
                    }
                    return error;
                });
    }

    /** The median flow of a region that is not empty. */
    static Shift medianFlow(FramePair pair, Region region) {
        return medianFlow(pair, region.sample(SAMPLES, pair.grid()));
    }

    private static Shift medianFlow(FramePair pair, int[] cells) {
        return new Shift(median(pair.flow().x(), cells), median(pair.flow().y(), cells));
    }

    /** Every shift by whole cells of at most {@code reach} along each axis, from the shortest. */
    static List<Shift> within(int reach) {
        int side = 2 * reach + 1;
        return IntStream.range(0, side * side)
                .mapToObj(at -> new Shift(at % side - reach, Math.floorDiv(at, side) - reach))
                .sorted(Comparator.comparingDouble(Shift::length))
                .toList();
    }

    /** The candidate with the least error. Of equally good ones, the first wins. */
    static Shift best(List<Shift> candidates, ToDoubleFunction<Shift> errorOf) {
        Shift best = NONE;
        double bestError = Double.MAX_VALUE;
        for (Shift candidate : candidates) {
            double error = errorOf.applyAsDouble(candidate);
            if (error < bestError) {
                best = candidate;
                bestError = error;
            }
        }
        return best;
    }

    private static float median(float[] plane, int[] cells) {
        float[] values = new float[cells.length];
        for (int i = 0; i < cells.length; i++) {
            values[i] = plane[cells[i]];
        }
        Arrays.sort(values);
        return values[values.length / 2];
    }

    /** The city-block distance. */
    float distanceTo(Shift other) {
        return Math.abs(x - other.x) + Math.abs(y - other.y);
    }

    float length() {
        return distanceTo(NONE);
    }

    Shift plus(Shift other) {
        return new Shift(x + other.x, y + other.y);
    }

    Shift reversed() {
        return new Shift(-x, -y);
    }

    Shift rounded() {
        return new Shift(Math.round(x), Math.round(y));
    }

    void write(DataOutput out) throws IOException {
        out.writeFloat(x);
        out.writeFloat(y);
    }

    static Shift read(ByteBuffer in) {
        Shift shift = new Shift(in.getFloat(), in.getFloat());
        if (!(shift.length() < Character.MAX_VALUE)) {
            throw new IllegalArgumentException("the state has a hint whose motion is damaged");
        }
        return shift;
    }
}
