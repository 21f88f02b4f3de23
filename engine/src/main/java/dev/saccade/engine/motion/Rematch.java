package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * Mends a flow cell by cell. Patches smear the motion at an object's edge, and ground that an object uncovers has no
 * match at all, so the object's label would trail behind it. A cell that looks unlike what the flow brings to it takes
 * its origin from the neighbour whose arrival it most resembles. A workspace for one grid.
 *
 * <p>A cell's look is a long of 7-bit values, one to a byte: its lightness, that of its four neighbours, and its two
 * colour channels. Two looks are compared in a few operations on the whole long.
 */
public final class Rematch {
    /** The neighbours tried lie on rings at these distances, eight to a ring. */
    private static final int[] RINGS = {1, 3, 8};
    /** A smaller difference between two looks is noise. */
    private static final int ALIKE = 20;
    /** What a neighbour's look must be better by, for each cell of its distance and once more. */
    private static final int PER_CELL = 3;
    /** Colour tells classes apart better than lightness does, but varies far less, so it is stretched by this. */
    private static final int COLOUR_GAIN = 5;

    private static final int BORDER = RINGS[RINGS.length - 1];
    /** The steps to the neighbours, ring by ring. */
    private static final int[] STEP_X = steps(StrictMath::cos);

    private static final int[] STEP_Y = steps(StrictMath::sin);
    /** The look of what lies outside the frame: its spare byte sets it far from any cell's. */
    private static final long OUTSIDE = 0x7f000000;

    private static final long TOP_BITS = 0x8080808080808080L;
    private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;
    private static final int[] STRETCHED = IntStream.range(0, 256)
            .map(value -> Math.max(0, Math.min(127, 64 + COLOUR_GAIN * (value - 128))))
            .toArray();

    private final int width;
    private final int height;
    /** Of the looks, whose rows have room for the widest ring on every side. */
    private final int stride;
    /** The frame, packed: lightness, and the two colour channels in the bytes above it. */
    private final int[] present;
    /** The earlier frame moved along the flow, packed alike. Out of focus, the present frame stands in for it. */
    private final int[] arrivals;

    private final long[] arrivalLooks;
    /** The cells whose origin is to change. They wait for the rest, which read the flow as it was. */
    private final int[] mended;

    private final float[] mendedX;
    private final float[] mendedY;
    private int count;

    /** Prepares for a grid. */
    public Rematch(Size grid) {
        width = grid.width();
        height = grid.height();
        stride = width + 2 * BORDER;
        present = new int[grid.area()];
        arrivals = new int[grid.area()];
        arrivalLooks = new long[stride * (height + 2 * BORDER)];
        Arrays.fill(arrivalLooks, OUTSIDE);
        mended = new int[grid.area()];
        mendedX = new float[grid.area()];
        mendedY = new float[grid.area()];
    }

    private static int[] steps(DoubleUnaryOperator along) {
        return IntStream.range(0, 8 * RINGS.length)
                .map(i -> (int) Math.round(RINGS[i / 8] * along.applyAsDouble(i * Math.PI / 4)))
                .toArray();
    }

    /** Mends the flow between two frames in Lab, of which the second is brighter by {@code shift}. */
    public void mend(Flow flow, byte[][] before, byte[][] now, float shift, Focus focus) {
        pack(now);
        System.arraycopy(present, 0, arrivals, 0, present.length);
        focus.forEachRun((start, end, y) -> bring(flow, before, Math.round(256 * shift), start, end, y));
        for (int y = 1; y < height - 1; y++) {
            describeRow(y);
        }
        count = 0;
        focus.forEachRun((start, end, y) -> match(flow, start, end, y));
        for (int i = 0; i < count; i++) {
            flow.x()[mended[i]] = mendedX[i];
            flow.y()[mended[i]] = mendedY[i];
        }
    }

    private void pack(byte[][] lab) {
        byte[] lightness = lab[0];
        byte[] red = lab[1];
        byte[] yellow = lab[2];
        for (int at = 0; at < present.length; at++) {
            present[at] = ((lightness[at] >> 1) & 127) | colour(red[at], yellow[at]);
        }
    }

    private void describeRow(int y) {
        for (int at = y * width, end = at + width, to = (y + BORDER) * stride + BORDER; at < end; at++, to++) {
            arrivalLooks[to] = look(arrivals, at);
        }
    }

    /** Fills part of a row of arrivals. Positions are in sixteenths of a cell. */
    private void bring(Flow flow, byte[][] before, int shift, int start, int end, int y) {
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
            arrivals[at] = Flow.clamp((above * (16 - down) + below * down + shift + 128) >> 9, 127)
                    | colour(red[nearest], yellow[nearest]);
        }
    }

    private static int colour(byte red, byte yellow) {
        return (STRETCHED[red & 255] << 8) | (STRETCHED[yellow & 255] << 16);
    }

    private long look(int[] packed, int at) {
        int around = (packed[at - 1] & 127)
                | ((packed[at + 1] & 127) << 8)
                | ((packed[at - width] & 127) << 16)
                | (packed[at + width] << 24);
        return packed[at] | ((long) around << 32);
    }

    /** Lists the cells in part of a row that a neighbour's arrival fits better than their own. */
    private void match(Flow flow, int start, int end, int y) {
        if (y == 0 || y == height - 1) {
            return;
        }
        for (int x = start, at = y * width + start, place = (y + BORDER) * stride + BORDER + start;
                x < end;
                x++, at++, place++) {
            long look = look(present, at);
            int own = difference(look, arrivalLooks[place]);
            int step = own < ALIKE ? -1 : bestStep(look, place, own);
            if (step >= 0) {
                int other = Flow.clamp(y + STEP_Y[step], height - 1) * width + Flow.clamp(x + STEP_X[step], width - 1);
                mended[count] = at;
                mendedX[count] = flow.x()[other] + STEP_X[step];
                mendedY[count++] = flow.y()[other] + STEP_Y[step];
            }
        }
    }

    /**
     * The step to the arrival that fits a look best, or -1. It rides in a cost's low byte, so choosing needs no branch.
     */
    private int bestStep(long look, int place, int own) {
        int best = own << 8;
        for (int ring = 0; ring < RINGS.length; ring++) {
            int far = RINGS[ring];
            int penalty = PER_CELL * (far + 1);
            if (penalty >= best >> 8) {
                break;
            }
            int slant = STEP_X[8 * ring + 1];
            int below = Math.min(
                    Math.min(cost(look, place + far, 0), cost(look, place + slant * (stride + 1), 1)),
                    Math.min(cost(look, place + far * stride, 2), cost(look, place + slant * (stride - 1), 3)));
            int above = Math.min(
                    Math.min(cost(look, place - far, 4), cost(look, place - slant * (stride + 1), 5)),
                    Math.min(cost(look, place - far * stride, 6), cost(look, place - slant * (stride - 1), 7)));
            best = Math.min(best, Math.min(below, above) + (penalty << 8) + 8 * ring + 1);
        }
        return (best & 255) - 1;
    }

    private int cost(long look, int place, int direction) {
        return (difference(look, arrivalLooks[place]) << 8) | direction;
    }

    /** The sum of the absolute differences of two looks' bytes. */
    private static int difference(long one, long other) {
        long atLeast = ((one | TOP_BITS) - other) & TOP_BITS;
        long swap = (one ^ other) & (atLeast - (atLeast >>> 7));
        long gaps = (other ^ swap) - (one ^ swap);
        return (int) ((((gaps & EVEN_BYTES) + ((gaps >>> 8) & EVEN_BYTES)) * 0x0001000100010001L) >>> 48);
    }
}
