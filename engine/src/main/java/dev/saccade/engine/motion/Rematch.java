package dev.saccade.engine.motion;

import dev.saccade.engine.image.Size;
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

    private static final long TOP_BITS = 0x8080808080808080L;
    private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;
    private static final int[] STRETCHED = IntStream.range(0, 256)
            .map(value -> Math.max(0, Math.min(127, 64 + COLOUR_GAIN * (value - 128))))
            .toArray();

    private final int width;
    private final int height;
    private final int[] stepX = new int[8 * RINGS.length];
    private final int[] stepY = new int[stepX.length];
    private final int[] penalties = new int[stepX.length];
    /** The frame, packed: lightness, and the two colour channels in the bytes above it. */
    private final int[] present;
    /** The earlier frame moved along the flow, packed alike. Out of focus, the present frame stands in for it. */
    private final int[] arrivals;

    private final long[] arrivalLooks;
    private final int[] doubted;
    private final float[] mendedX;
    private final float[] mendedY;

    /** Prepares for a grid. */
    public Rematch(Size grid) {
        width = grid.width();
        height = grid.height();
        for (int i = 0; i < stepX.length; i++) {
            stepX[i] = (int) Math.round(RINGS[i / 8] * StrictMath.cos(i * Math.PI / 4));
            stepY[i] = (int) Math.round(RINGS[i / 8] * StrictMath.sin(i * Math.PI / 4));
            penalties[i] = PER_CELL * (RINGS[i / 8] + 1);
        }
        present = new int[grid.area()];
        arrivals = new int[grid.area()];
        arrivalLooks = new long[grid.area()];
        doubted = new int[grid.area()];
        mendedX = new float[grid.area()];
        mendedY = new float[grid.area()];
    }

    /** Mends the flow between two frames in Lab, of which the second is brighter by {@code shift}. */
    public void mend(Flow flow, byte[][] before, byte[][] now, float shift, Focus focus) {
        pack(now);
        System.arraycopy(present, 0, arrivals, 0, present.length);
        int count = 0;
        for (int y = 0; y < height; y++) {
            for (int x = 0, end; x < width; x = end) {
                end = focus.runEnd(x, y);
                if (focus.wants(x, y)) {
                    bring(flow, before, Math.round(256 * shift), x, end, y);
                    for (int at = y * width + x; y > 0 && y < height - 1 && at < y * width + end; at++) {
                        doubted[count++] = at;
                    }
                }
            }
        }
        describeArrivals();
        int mended = 0;
        for (int i = 0; i < count; i++) {
            int at = doubted[i];
            int step = bestStep(at);
            if (step >= 0) {
                int other = at + stepY[step] * width + stepX[step];
                doubted[mended] = at;
                mendedX[mended] = flow.x()[other] + stepX[step];
                mendedY[mended++] = flow.y()[other] + stepY[step];
            }
        }
        for (int i = 0; i < mended; i++) {
            flow.x()[doubted[i]] = mendedX[i];
            flow.y()[doubted[i]] = mendedY[i];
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

    private void describeArrivals() {
        for (int at = width; at < arrivals.length - width; at++) {
            arrivalLooks[at] = look(arrivals, at);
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

    /** The neighbour whose arrival fits a cell best, or -1 if its own does. */
    private int bestStep(int at) {
        long look = look(present, at);
        int least = difference(look, arrivalLooks[at]);
        if (least < ALIKE) {
            return -1;
        }
        int x = at % width;
        int y = at / width;
        // The step rides in the low bits, so that choosing needs no branch.
        int best = least << 8;
        for (int step = 0; step < stepX.length && penalties[step] < (best >> 8); step++) {
            int column = x + stepX[step];
            int row = y + stepY[step];
            if ((column | (row - 1) | (width - 1 - column) | (height - 2 - row)) >= 0) {
                best = Math.min(
                        best,
                        ((penalties[step] + difference(look, arrivalLooks[row * width + column])) << 8) | (step + 1));
            }
        }
        return (best & 255) - 1;
    }

    /** The sum of the absolute differences of two looks' bytes. */
    private static int difference(long one, long other) {
        long atLeast = ((one | TOP_BITS) - other) & TOP_BITS;
        long swap = (one ^ other) & (atLeast - (atLeast >>> 7));
        long gaps = (other ^ swap) - (one ^ swap);
        return (int) ((((gaps & EVEN_BYTES) + ((gaps >>> 8) & EVEN_BYTES)) * 0x0001000100010001L) >>> 48);
    }
}
