package dev.saccade.engine.internal.hint;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.Flow;
import java.util.Arrays;

/**
 * A frame, and how it corresponds to a neighbour.
 *
 * @param neighbour the Lab planes of the frame before it, or after it
 * @param flow for each cell of {@code frame}, the offset to its place in the neighbour
 */
record FramePair(LabelledFrame frame, byte[][] neighbour, Flow flow) {
    /** The error of a cell that would lie outside the neighbour: neither a match nor a sure mismatch. */
    private static final float UNKNOWN_ERROR = 16;

    Size grid() {
        return frame.grid();
    }

    /** How far a cell's colour is from the neighbour's after a shift, in levels. */
    float error(int x, int y, Shift shift) {
        return error(x, y, shift.x(), shift.y());
    }

    /** Only lightness is interpolated. */
    private float error(int x, int y, float offsetX, float offsetY) {
        int width = grid().width();
        float fromX = x + offsetX;
        float fromY = y + offsetY;
        if (!(fromX > -0.5f && fromY > -0.5f && fromX < width - 0.5f && fromY < grid().height() - 0.5f)) {
            return UNKNOWN_ERROR;
        }
        int left = Math.min((int) fromX, width - 2);
        int top = Math.min((int) fromY, grid().height() - 2);
        byte[] light = neighbour[0];
        int corner = top * width + left;
        float upper = mix(light[corner] & 255, light[corner + 1] & 255, fromX - left);
        float lower = mix(light[corner + width] & 255, light[corner + width + 1] & 255, fromX - left);
        int nearest = ((int) (fromY + 0.5f)) * width + (int) (fromX + 0.5f);
        int at = y * width + x;
        byte[][] lab = frame.lab();
        return Math.abs((lab[0][at] & 255) - mix(upper, lower, fromY - top))
                + Math.abs((lab[1][at] & 255) - (neighbour[1][nearest] & 255))
                + Math.abs((lab[2][at] & 255) - (neighbour[2][nearest] & 255));
    }

    private static float mix(float from, float to, float weight) {
        return from + weight * (to - from);
    }

    /** The same along the flow. */
    float errorAlongFlow(int x, int y) {
        int at = y * grid().width() + x;
        return error(x, y, flow.x()[at], flow.y()[at]);
    }

    /** The correlation of some cells' lightness with the neighbour's along the flow. It is near 0 on a plain surface. */
    double correlationAlongFlow(Region cells) {
        // The count, then the sums of a, b, a², b² and ab.
        double[] sums = new double[6];
        cells.forEach((x, y) -> {
            int from = flow.origin(x, y);
            double a = frame.lab()[0][y * grid().width() + x] & 255;
            double b = from < 0 ? 0 : neighbour[0][from] & 255;
            double[] terms = {1, a, b, a * a, b * b, a * b};
            Arrays.setAll(sums, term -> sums[term] + terms[term]);
        });
        double covariance = sums[0] * sums[5] - sums[1] * sums[2];
        double variances = (sums[0] * sums[3] - sums[1] * sums[1]) * (sums[0] * sums[4] - sums[2] * sums[2]);
        return variances > 0 ? covariance / Math.sqrt(variances) : 0;
    }

    /** How far a cell's flow is from a shift, in cells. */
    float deviation(int x, int y, Shift shift) {
        int at = y * grid().width() + x;
        return shift.distanceTo(new Shift(flow.x()[at], flow.y()[at]));
    }

    /** The same two frames from the neighbour's side. Where two cells land on one place, the better match wins. */
    FramePair reversed(LabelledFrame labelledNeighbour) {
        Flow back = Flow.zero(grid());
        float[] errors = new float[grid().area()];
        Arrays.fill(errors, Float.MAX_VALUE);
        for (int at = 0; at < errors.length; at++) {
            back.x()[at] = -flow.x()[at];
            back.y()[at] = -flow.y()[at];
        }
        for (int y = 0, at = 0; y < grid().height(); y++) {
            for (int x = 0; x < grid().width(); x++, at++) {
                int to = flow.origin(x, y);
                float error = errorAlongFlow(x, y);
                if (to >= 0 && error < errors[to]) {
                    errors[to] = error;
                    back.x()[to] = -flow.x()[at];
                    back.y()[to] = -flow.y()[at];
                }
            }
        }
        return new FramePair(labelledNeighbour, frame.lab(), back);
    }
}
