package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.internal.motion.Flow;
import dev.saccade.engine.internal.motion.Motion;

/**
 * The flow from the frame that a background probe saw to the current frame. The probe's observation is warped along it
 * when it arrives. Flows are composed frame by frame, so the memory needed does not grow with the delay.
 */
public final class AccumulatedFlow {
    private final long frame;
    private final ChangedTiles changed;
    private Buffers sums;
    private int changedFrames;

    /** Each cell's total displacement, and the variance that it has gained on the way. */
    record Buffers(Flow flow, byte[] variance) {
        Buffers(Size size) {
            this(Flow.zero(size), new byte[size.area()]);
        }
    }

    /** Starts with no motion, at the frame of this number, in which these tiles changed. */
    public AccumulatedFlow(Size size, long frame, ChangedTiles changedThen) {
        changed = new ChangedTiles(size);
        changed.addAll(changedThen);
        this.frame = frame;
        sums = new Buffers(size);
    }

    /**
     * Composes one more frame's flow with the total.
     *
     * @param growth the variance gained in this frame, on a grid half as fine
     * @param target where the new totals are written; this object keeps it
     * @return the buffers that held the old totals, for the caller to reuse
     */
    Buffers extend(Motion motion, byte[] growth, Buffers target) {
        for (int y = 0; y < total().size().height(); y++) {
            extendRow(motion.flow(), growth, y, target);
        }
        Buffers old = sums;
        sums = target;
        changed.addAll(motion.changed());
        changedFrames++;
        return old;
    }

    /**
     * The old total is read with bilinear interpolation, at positions in 32nds of a cell. Rounding to the nearest cell
     * would ignore motion of under half a cell a frame, however many frames it went on for.
     */
    private void extendRow(Flow flow, byte[] growth, int y, Buffers target) {
        Flow total = sums.flow();
        byte[] variance = sums.variance();
        Flow newTotal = target.flow();
        byte[] newVariance = target.variance();
        int width = flow.size().width();
        int lastX = 32 * (width - 1) - 1;
        int lastY = 32 * (flow.size().height() - 1) - 1;
        for (int x = 0, at = y * width; x < width; x++, at++) {
            int fromX = Flow.clamp((int) (32 * (x + flow.x()[at])), lastX);
            int fromY = Flow.clamp((int) (32 * (y + flow.y()[at])), lastY);
            int corner = (fromY >> 5) * width + (fromX >> 5);
            float right = (fromX & 31) / 32f;
            float down = (fromY & 31) / 32f;
            newTotal.x()[at] = flow.x()[at] + bilinear(total.x(), corner, width, right, down);
            newTotal.y()[at] = flow.y()[at] + bilinear(total.y(), corner, width, right, down);
            int nearest = corner + ((fromX >> 4) & 1) + ((fromY >> 4) & 1) * width;
            newVariance[at] = (byte) Math.min(
                    Belief.MAX_VARIANCE,
                    (variance[nearest] & 255) + (growth[(y >> 1) * (width >> 1) + (x >> 1)] & 255));
        }
    }

    private static float bilinear(float[] plane, int corner, int width, float right, float down) {
        float above = plane[corner] + right * (plane[corner + 1] - plane[corner]);
        float below = plane[corner + width] + right * (plane[corner + width + 1] - plane[corner + width]);
        return above + down * (below - above);
    }

    /** The number of the frame that the probe saw. */
    public long frame() {
        return frame;
    }

    /** The frames since then in which something changed. */
    int changedFrames() {
        return changedFrames;
    }

    /** Where the picture changed in the probe's frame, or has changed since. */
    ChangedTiles changed() {
        return changed;
    }

    Flow total() {
        return sums.flow();
    }

    int variance(int at) {
        return sums.variance()[at] & 255;
    }
}
