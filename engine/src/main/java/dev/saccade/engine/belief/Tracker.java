package dev.saccade.engine.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Flow;
import dev.saccade.engine.motion.Residual;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A Kalman filter over a {@link Belief}: carries it along the flow and fuses evidence. A workspace for one grid. */
public final class Tracker {
    // Stored variance gained in a frame. Halving or doubling any of these moved mIoU by less than a seed does.
    private static final float PER_FRAME = 0.5f;
    private static final float PER_CELL_MOVED = 0.5f;
    private static final float PER_LEVEL = 0.5f;
    /** A large residual is a new object and not a slight misfit, so it counts in the square too. */
    private static final float PER_SQUARED_LEVEL = 0.03f;
    /** Residual that is sensor noise and compression. */
    private static final float NOISE_LEVELS = 2;
    /** Within this many cells of a cut edge the network lacks context, and its answer counts for less. */
    private static final int MARGIN = 12;
    /** What an answer counts for on the edge itself. */
    private static final float EDGE = 0.1f;

    private final Size size;
    private final Belief before;
    private final Mixer mixer = new Mixer();
    private final long[] view;
    private final byte[] growth;
    private final float[] trustX;
    private final float[] trustY;

    /** Prepares for beliefs on this grid. */
    public Tracker(Size size) {
        this.size = size;
        before = Belief.blank(size);
        view = new long[size.area()];
        growth = new byte[size.area()];
        trustX = new float[size.width()];
        trustY = new float[size.height()];
    }

    /** The belief's classes with the slip taken out, as of the last call. Polish overwrites it. */
    public long[] view() {
        return view;
    }

    /** Moves a belief to the present frame, with any probe that is still out. */
    public void carry(Belief belief, Flow flow, Residual residual, @Nullable Drift drift) {
        before.copyFrom(belief);
        for (int y = 0; y < size.height(); y++) {
            growRow(flow, residual, y);
            carryRow(belief, flow, y);
        }
        if (drift != null) {
            drift.extend(flow, growth);
        }
        look(belief);
    }

    private void growRow(Flow flow, Residual residual, int y) {
        int width = residual.size().width();
        int first = Math.min(y / 2, residual.size().height() - 1) * width;
        for (int x = 0, at = y * size.width(); x < size.width(); x++, at++) {
            float excess = residual.levels()[first + Math.min(x >> 1, width - 1)] - NOISE_LEVELS;
            excess = 0.5f * (excess + Math.abs(excess));
            float moved = Math.abs(flow.x()[at]) + Math.abs(flow.y()[at]);
            growth[at] = (byte) Math.min(Belief.MOST_VARIANCE, (int)
                    (PER_FRAME + PER_CELL_MOVED * moved + excess * (PER_LEVEL + PER_SQUARED_LEVEL * excess) + 0.5f));
        }
    }

    private void carryRow(Belief belief, Flow flow, int y) {
        int width = size.width();
        int lastX = (width - 1) * Belief.SLIP_UNIT;
        int lastY = (size.height() - 1) * Belief.SLIP_UNIT;
        for (int x = 0, at = y * width; x < width; x++, at++) {
            int rawX = (int) ((x + flow.x()[at]) * Belief.SLIP_UNIT + 0.5f);
            int rawY = (int) ((y + flow.y()[at]) * Belief.SLIP_UNIT + 0.5f);
            int fromX = clamp(rawX, lastX);
            int fromY = clamp(rawY, lastY);
            int origin = nearest(fromY) * width + nearest(fromX);
            // The origin has slipped too, so the classes observed nearest to this place may be a neighbour's.
            int column = nearest(clamp(fromX + before.slipX()[origin], lastX));
            int row = nearest(clamp(fromY + before.slipY()[origin], lastY));
            int from = row * width + column;
            belief.cells()[at] = before.cells()[from];
            belief.slipX()[at] = slip(fromX + before.slipX()[from] - column * Belief.SLIP_UNIT);
            belief.slipY()[at] = slip(fromY + before.slipY()[from] - row * Belief.SLIP_UNIT);
            // A cell that came into view copies the border, and is the less sure the further out it was.
            int outside = Math.abs(rawX - fromX) + Math.abs(rawY - fromY);
            belief.variance()[at] = (byte) Math.min(
                    Belief.MOST_VARIANCE, (before.variance()[origin] & 255) + (growth[at] & 255) + outside / 2);
            belief.age()[at] = (byte) Math.min(255, (before.age()[origin] & 255) + 1);
        }
    }

    /** A branch that is hardly ever taken is cheaper than a min and a max. */
    private static int clamp(int value, int last) {
        return (value | (last - value)) >= 0 ? value : value < 0 ? 0 : last;
    }

    /** At most one cell either way. */
    private static byte slip(int distance) {
        return (byte) (clamp(distance + Belief.SLIP_UNIT, 2 * Belief.SLIP_UNIT) - Belief.SLIP_UNIT);
    }

    private static int nearest(int position) {
        return (position + Belief.SLIP_UNIT / 2) >> 5;
    }

    /** Sets the view from a belief. */
    private void look(Belief belief) {
        int scale = Mixer.UNIT / Belief.SLIP_UNIT;
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                // Most cells are certain, and far from any edge.
                view[at] = Cells.share(belief.cells()[at], 0) == Cells.WHOLE
                        ? belief.cells()[at]
                        : mixer.sample(
                                belief.cells(),
                                size.width(),
                                size.height(),
                                x * Mixer.UNIT + scale * belief.slipX()[at],
                                y * Mixer.UNIT + scale * belief.slipY()[at]);
            }
        }
    }

    /** Fuses an answer about the present frame. A blank belief must be given the whole grid. */
    public void fuse(Belief belief, Evidence evidence) {
        Box box = evidence.box();
        if (belief.isBlank()) {
            Arrays.fill(view, 0);
        }
        weighEdges(box);
        for (int y = 0, from = 0; y < box.height(); y++) {
            for (int x = 0, at = (box.top() + y) * size.width() + box.left(); x < box.width(); x++, at++, from++) {
                update(
                        belief,
                        at,
                        evidence.cells()[from],
                        Belief.VARIANCE_UNIT * evidence.variance() / (trustX[x] * trustY[y]),
                        0);
            }
        }
    }

    /** Fuses an answer about an earlier frame, moved to the present. */
    public void fuseLate(Belief belief, Evidence evidence, Drift drift) {
        Box box = evidence.box();
        Flow total = drift.total();
        weighEdges(box);
        for (int y = 0, at = 0; y < size.height(); y++) {
            for (int x = 0; x < size.width(); x++, at++) {
                float wasX = x + total.x()[at];
                float wasY = y + total.y()[at];
                int column = Math.max(0, Math.min(size.width() - 1, (int) (wasX + 0.5f))) - box.left();
                int row = Math.max(0, Math.min(size.height() - 1, (int) (wasY + 0.5f))) - box.top();
                if (column >= 0 && row >= 0 && column < box.width() && row < box.height()) {
                    long cell = mixer.sample(
                            evidence.cells(), box.width(), box.height(), (int) ((wasX - box.left()) * Mixer.UNIT), (int)
                                    ((wasY - box.top()) * Mixer.UNIT));
                    // The belief has drifted just as the answer has, so that shared error does not set the gain.
                    int gathered = drift.variance(at);
                    belief.variance()[at] = (byte)
                            Math.max(Belief.VARIANCE_UNIT + (gathered >> 1), (belief.variance()[at] & 255) - gathered);
                    update(
                            belief,
                            at,
                            cell,
                            Belief.VARIANCE_UNIT * evidence.variance() / (trustX[column] * trustY[row]),
                            drift.frames());
                    belief.variance()[at] =
                            (byte) Math.min(Belief.MOST_VARIANCE, (belief.variance()[at] & 255) + gathered);
                }
            }
        }
    }

    private void update(Belief belief, int at, long observed, float noise, int age) {
        float prior = belief.variance()[at] & 255;
        float gain = view[at] == 0 ? 1 : prior / (prior + noise);
        view[at] = mixer.blend(view[at], observed, (int) (gain * Mixer.UNIT));
        belief.cells()[at] = view[at];
        belief.variance()[at] = (byte) Math.min(Belief.MOST_VARIANCE, (int) (gain * noise + 0.5f));
        belief.age()[at] = (byte) age;
        belief.slipX()[at] = 0;
        belief.slipY()[at] = 0;
    }

    private void weighEdges(Box box) {
        weighEdges(trustX, box.left(), box.width(), size.width());
        weighEdges(trustY, box.top(), box.height(), size.height());
    }

    private void weighEdges(float[] trust, int start, int length, int gridLength) {
        for (int i = 0; i < length; i++) {
            int fromCut = Math.min(start == 0 ? MARGIN : i, start + length == gridLength ? MARGIN : length - 1 - i);
            trust[i] = Math.min(1, EDGE + (float) fromCut / MARGIN);
        }
    }
}
