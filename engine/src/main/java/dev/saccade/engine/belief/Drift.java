package dev.saccade.engine.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Flow;
import java.util.Arrays;

/** How far each cell has moved since a probe was sent off, and the variance it has gathered on the way. */
public final class Drift {
    private Flow total;
    private Flow spareTotal;
    private byte[] variance;
    private byte[] spareVariance;
    private int frames;

    /** Starts at the frame that the probe sees. */
    public Drift(Size size) {
        total = Flow.still(size);
        spareTotal = Flow.still(size);
        variance = new byte[size.area()];
        spareVariance = new byte[size.area()];
    }

    /** Starts again, at the present frame. */
    public void restart() {
        Arrays.fill(total.x(), 0);
        Arrays.fill(total.y(), 0);
        Arrays.fill(variance, (byte) 0);
        frames = 0;
    }

    /** Chains one more frame's flow, so that the history takes the same room however long it grows. */
    void extend(Flow flow, byte[] growth) {
        Size size = flow.size();
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                int origin = flow.origin(x, y);
                int from = origin < 0 ? at : origin;
                // Read at the nearest cell, a path slower than half a cell a frame would never leave its start.
                spareTotal.x()[at] = flow.x()[at] + between(total.x(), size, x + flow.x()[at], y + flow.y()[at]);
                spareTotal.y()[at] = flow.y()[at] + between(total.y(), size, x + flow.x()[at], y + flow.y()[at]);
                spareVariance[at] = (byte) Math.min(Belief.MOST_VARIANCE, (variance[from] & 255) + (growth[at] & 255));
            }
        }
        Flow oldTotal = total;
        total = spareTotal;
        spareTotal = oldTotal;
        byte[] oldVariance = variance;
        variance = spareVariance;
        spareVariance = oldVariance;
        frames++;
    }

    private static float between(float[] plane, Size size, float x, float y) {
        int column = Math.max(0, Math.min(size.width() - 2, (int) x));
        int row = Math.max(0, Math.min(size.height() - 2, (int) y));
        float right = x < 0 ? 0 : x > column + 1 ? 1 : x - column;
        float down = y < 0 ? 0 : y > row + 1 ? 1 : y - row;
        int at = row * size.width() + column;
        float above = plane[at] + right * (plane[at + 1] - plane[at]);
        float below = plane[at + size.width()] + right * (plane[at + size.width() + 1] - plane[at + size.width()]);
        return above + down * (below - above);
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
