package dev.saccade.engine.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Flow;
import dev.saccade.engine.motion.Motion;
import dev.saccade.engine.motion.MotionFinder;
import java.util.Arrays;

/** How far each cell has moved since a probe was sent off, and the variance it has gathered on the way. */
public final class Drift {
    private final byte[][] key;
    private Flow total;
    private Flow spareTotal;
    private byte[] variance;
    private byte[] spareVariance;
    private float shift;
    private int frames;

    /** Makes room for a grid. */
    public Drift(Size size) {
        key = new byte[3][size.area()];
        total = Flow.still(size);
        spareTotal = Flow.still(size);
        variance = new byte[size.area()];
        spareVariance = new byte[size.area()];
    }

    /** Starts at the frame that the probe sees, which is given in Lab. */
    public void restart(byte[][] lab) {
        for (int channel = 0; channel < key.length; channel++) {
            System.arraycopy(lab[channel], 0, key[channel], 0, variance.length);
        }
        Arrays.fill(total.x(), 0);
        Arrays.fill(total.y(), 0);
        Arrays.fill(variance, (byte) 0);
        shift = 0;
        frames = 0;
    }

    /**
     * Chains one more frame's flow, so that the history takes the same room however long it grows.
     *
     * @param growth of the variance, on a grid half as fine
     */
    void extend(Motion motion, byte[] growth) {
        for (int y = 0; y < total.size().height(); y++) {
            extendRow(motion.flow(), growth, y);
        }
        Flow oldTotal = total;
        total = spareTotal;
        spareTotal = oldTotal;
        byte[] oldVariance = variance;
        variance = spareVariance;
        spareVariance = oldVariance;
        shift += motion.residual().shift();
        frames++;
    }

    /** Positions are in 32nds of a cell. Read at the nearest cell, a slow path would never leave its start. */
    private void extendRow(Flow flow, byte[] growth, int y) {
        int width = flow.size().width();
        int lastX = 32 * (width - 1) - 1;
        int lastY = 32 * (flow.size().height() - 1) - 1;
        for (int x = 0, at = y * width; x < width; x++, at++) {
            int fromX = Flow.clamp((int) (32 * (x + flow.x()[at])), lastX);
            int fromY = Flow.clamp((int) (32 * (y + flow.y()[at])), lastY);
            int corner = (fromY >> 5) * width + (fromX >> 5);
            float right = (fromX & 31) / 32f;
            float down = (fromY & 31) / 32f;
            spareTotal.x()[at] = flow.x()[at] + between(total.x(), corner, width, right, down);
            spareTotal.y()[at] = flow.y()[at] + between(total.y(), corner, width, right, down);
            int nearest = corner + ((fromX >> 4) & 1) + ((fromY >> 4) & 1) * width;
            spareVariance[at] = (byte) Math.min(
                    Belief.MOST_VARIANCE,
                    (variance[nearest] & 255) + (growth[(y >> 1) * (width >> 1) + (x >> 1)] & 255));
        }
    }

    private static float between(float[] plane, int corner, int width, float right, float down) {
        float above = plane[corner] + right * (plane[corner + 1] - plane[corner]);
        float below = plane[corner + width] + right * (plane[corner + width + 1] - plane[corner + width]);
        return above + down * (below - above);
    }

    /** Takes out some of the error that chaining has piled up, by matching the present frame against the probe's. */
    public void mend(MotionFinder finder, byte[][] lab) {
        finder.mend(total, key, lab, shift);
    }

    /** Frames since the probe's. */
    public int frames() {
        return frames;
    }

    Flow total() {
        return total;
    }

    int variance(int at) {
        return variance[at] & 255;
    }
}
