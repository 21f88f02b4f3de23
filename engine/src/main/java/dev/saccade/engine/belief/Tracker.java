package dev.saccade.engine.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Flow;
import dev.saccade.engine.motion.Focus;
import dev.saccade.engine.motion.Motion;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A Kalman filter over a {@link Belief}: carries it along the flow and fuses evidence. A workspace for one grid. */
public final class Tracker {
    // Stored variance gained in a frame. Halving or doubling any of these moved mIoU by less than a seed does.
    private static final float PER_FRAME = 0.5f;
    private static final float PER_CELL_MOVED = 0.35f;
    private static final float PER_LEVEL = 0.5f;
    /** A large residual is a new object and not a slight misfit, so it counts in the square too. */
    private static final float PER_SQUARED_LEVEL = 0.04f;
    /** A cell that had to be matched again, apart from its patch, has a label that is a guess. */
    private static final float PER_CELL_MENDED = 8;
    /** Residual that is sensor noise and compression. */
    private static final float NOISE_LEVELS = 3;
    /** Within this many cells of a cut edge the network lacks context, and its answer counts for less. */
    private static final int MARGIN = 24;
    /** What an answer counts for on the edge itself. */
    private static final float EDGE = 0.1f;

    private final Size size;
    private final Belief before;
    private final Mixer mixer = new Mixer();
    private final long[] view;

    /** On a grid half as fine. */
    private final byte[] growth;

    /** What nearness to a cut edge multiplies an answer's variance by, for each column and row. */
    private final float[] edgeX;

    private final float[] edgeY;

    /** Prepares for beliefs on this grid. */
    public Tracker(Size size) {
        this.size = size;
        before = Belief.blank(size);
        view = new long[size.area()];

        growth = new byte[size.half().area()];
        edgeX = new float[size.width()];
        edgeY = new float[size.height()];
    }

    /** The belief's classes with the slip taken out, as of the last call. Polish overwrites it. */
    public long[] view() {
        return view;
    }

    /** Moves a belief to the present frame, with any probe that is still out. */
    public void carry(Belief belief, Motion motion, @Nullable Drift drift) {
        before.copyFrom(belief);
        grow(motion.coarse(), motion.residual().levels());
        motion.focus()
                .forEachRun(
                        (start, end, y) -> carryCells(belief, motion, start, end, y),
                        (start, end, y) -> carryTiles(belief, motion, start, end, y));
        if (drift != null) {
            drift.extend(motion, growth);
        }
    }

    private void grow(Flow coarse, float[] residual) {
        for (int at = 0; at < growth.length; at++) {
            float excess = residual[at] - NOISE_LEVELS;
            excess = 0.5f * (excess + Math.abs(excess));
            float moved = 2 * (Math.abs(coarse.x()[at]) + Math.abs(coarse.y()[at]));
            growth[at] = (byte) Math.min(Belief.MOST_VARIANCE, (int)
                    (PER_FRAME + PER_CELL_MOVED * moved + excess * (PER_LEVEL + PER_SQUARED_LEVEL * excess) + 0.5f));
        }
    }

    /** Far from any edge, a tile's cells move together and by whole cells. */
    private void carryTiles(Belief belief, Motion motion, int start, int end, int y) {
        Flow flow = motion.flow();
        int width = size.width();
        int grown = (y >> 1) * (width >> 1);
        for (int left = start; left < end; left += Focus.TILE) {
            int origin = flow.origin(left, y);
            if (origin < 0 || left + flow.x()[y * width + left] + Focus.TILE > width || left + Focus.TILE > width) {
                carryCells(belief, motion, left, Math.min(end, left + Focus.TILE), y);
                continue;
            }
            for (int i = 0, at = y * width + left; i < Focus.TILE; i++, at++, origin++) {
                belief.cells()[at] = before.cells()[origin];
                view[at] = before.cells()[origin];
                belief.slipX()[at] = 0;
                belief.slipY()[at] = 0;
                age(belief, at, origin, growth[grown + ((left + i) >> 1)] & 255);
            }
        }
    }

    private void age(Belief belief, int at, int origin, int added) {
        belief.variance()[at] = (byte) Math.min(Belief.MOST_VARIANCE, (before.variance()[origin] & 255) + added);
        belief.age()[at] = (byte) Math.min(255, (before.age()[origin] & 255) + 1);
    }

    private void carryCells(Belief belief, Motion motion, int start, int end, int y) {
        Flow flow = motion.flow();
        Flow coarse = motion.coarse();
        int width = size.width();
        int lastX = (width - 1) * Belief.SLIP_UNIT;
        int lastY = (size.height() - 1) * Belief.SLIP_UNIT;
        int grown = (y >> 1) * (width >> 1);
        for (int x = start, at = y * width + start; x < end; x++, at++) {
            int rawX = (int) ((x + flow.x()[at]) * Belief.SLIP_UNIT + 0.5f);
            int rawY = (int) ((y + flow.y()[at]) * Belief.SLIP_UNIT + 0.5f);
            int fromX = Flow.clamp(rawX, lastX);
            int fromY = Flow.clamp(rawY, lastY);
            int origin = nearest(fromY) * width + nearest(fromX);
            // A cell that came into view copies the border, and is the less sure the further out it was.
            int outside = Math.abs(rawX - fromX) + Math.abs(rawY - fromY);
            int patch = grown + (x >> 1);
            float mended =
                    Math.abs(flow.x()[at] - 2 * coarse.x()[patch]) + Math.abs(flow.y()[at] - 2 * coarse.y()[patch]);
            age(belief, at, origin, (growth[patch] & 255) + outside / 2 + (int) (PER_CELL_MENDED * mended));
            carryClasses(belief, at, origin, fromX, fromY);
        }
    }

    /** The origin has slipped too, so the classes observed nearest to this place may be a neighbour's. */
    private void carryClasses(Belief belief, int at, int origin, int fromX, int fromY) {
        int column = nearest(Flow.clamp(fromX + before.slipX()[origin], (size.width() - 1) * Belief.SLIP_UNIT));
        int row = nearest(Flow.clamp(fromY + before.slipY()[origin], (size.height() - 1) * Belief.SLIP_UNIT));
        int from = row * size.width() + column;
        long cell = before.cells()[from];
        byte slipX = slip(fromX + before.slipX()[from] - column * Belief.SLIP_UNIT);
        byte slipY = slip(fromY + before.slipY()[from] - row * Belief.SLIP_UNIT);
        belief.cells()[at] = cell;
        belief.slipX()[at] = slipX;
        belief.slipY()[at] = slipY;
        int scale = Mixer.UNIT / Belief.SLIP_UNIT;
        view[at] = Cells.share(cell, 0) == Cells.WHOLE
                ? cell
                : mixer.sample(
                        before.cells(),
                        size.width(),
                        size.height(),
                        column * Mixer.UNIT + scale * slipX,
                        row * Mixer.UNIT + scale * slipY);
    }

    /** At most one cell either way. */
    private static byte slip(int distance) {
        return (byte) (Flow.clamp(distance + Belief.SLIP_UNIT, 2 * Belief.SLIP_UNIT) - Belief.SLIP_UNIT);
    }

    private static int nearest(int position) {
        return (position + Belief.SLIP_UNIT / 2) >> 5;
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
                        Belief.VARIANCE_UNIT * evidence.variance() * edgeX[x] * edgeY[y],
                        0);
            }
        }
    }

    /** Fuses an answer about an earlier frame, moved to the present. */
    public void fuseLate(Belief belief, Evidence evidence, Drift drift) {
        weighEdges(evidence.box());
        for (int y = 0; y < size.height(); y++) {
            fuseLateRow(belief, evidence, drift, y);
        }
    }

    private void fuseLateRow(Belief belief, Evidence evidence, Drift drift, int y) {
        Box box = evidence.box();
        Flow total = drift.total();
        for (int x = 0, at = y * size.width(); x < size.width(); x++, at++) {
            int wasX = Flow.clamp((int) ((x + total.x()[at]) * Mixer.UNIT), (size.width() - 1) * Mixer.UNIT)
                    - box.left() * Mixer.UNIT;
            int wasY = Flow.clamp((int) ((y + total.y()[at]) * Mixer.UNIT), (size.height() - 1) * Mixer.UNIT)
                    - box.top() * Mixer.UNIT;
            int column = (wasX + Mixer.UNIT / 2) >> 8;
            int row = (wasY + Mixer.UNIT / 2) >> 8;
            if (column >= 0 && row >= 0 && column < box.width() && row < box.height()) {
                // The belief has drifted just as the answer has, so that shared error does not set the gain.
                int gathered = drift.variance(at);
                belief.variance()[at] = (byte)
                        Math.max(Belief.VARIANCE_UNIT + (gathered >> 1), (belief.variance()[at] & 255) - gathered);
                update(
                        belief,
                        at,
                        mixer.sample(evidence.cells(), box.width(), box.height(), wasX, wasY),
                        Belief.VARIANCE_UNIT * evidence.variance() * edgeX[column] * edgeY[row],
                        drift.frames());
                belief.variance()[at] = (byte) Math.min(Belief.MOST_VARIANCE, (belief.variance()[at] & 255) + gathered);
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
        weighEdges(edgeX, box.left(), box.width(), size.width());
        weighEdges(edgeY, box.top(), box.height(), size.height());
    }

    private void weighEdges(float[] factors, int start, int length, int gridLength) {
        for (int i = 0; i < length; i++) {
            int fromCut = Math.min(start == 0 ? MARGIN : i, start + length == gridLength ? MARGIN : length - 1 - i);
            factors[i] = 1 / Math.min(1, EDGE + (float) fromCut / MARGIN);
        }
    }
}
