package dev.saccade.engine.internal.state;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.motion.Flow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Moves one camera's hints along the optical flow. It keeps a coarse history of the flow, because a person gives a hint
 * on a frame that is already some way in the past.
 */
public final class HintTracker {
    /** Ten seconds of video. A hint on an older frame is treated as if it were on the oldest one kept. */
    public static final int HISTORY_FRAMES = 300;
    /** Keeps the state small. Past this number the oldest hint is dropped. */
    private static final int MAX_HINTS = 64;
    /** The history holds the flow of every sixth cell, in eighths of a cell: 2.4 kB a frame at 480x360. */
    private static final int SPACING = 6;

    private static final float UNIT = 8;

    private final Size grid;
    private final int columns;
    private final int rows;
    private final List<Hint> active = new ArrayList<>();
    /** Newest last. */
    private final Deque<byte[]> history = new ArrayDeque<>();
    /** Frames since the last scene cut; the maximum if none is known, as after a restore. */
    private int framesSinceCut = Integer.MAX_VALUE;

    /** No hints, on this grid. */
    public HintTracker(Size grid) {
        this.grid = grid;
        columns = grid.width() / SPACING;
        rows = grid.height() / SPACING;
    }

    /** The hints in force, oldest first. */
    public List<Hint> active() {
        return List.copyOf(active);
    }

    /**
     * Adds a hint that was given this many frames ago. It is dropped if its point has since left the frame, or the
     * scene has been cut.
     */
    public void add(Hint hint, int framesAgo) {
        remove(hint.id());
        Optional<Hint> moved = framesAgo > framesSinceCut ? Optional.empty() : Optional.of(hint);
        for (byte[] motion :
                history.stream().skip(Math.max(0, history.size() - framesAgo)).toList()) {
            moved = moved.flatMap(point -> follow(
                    point, (axis, x, y) -> motion[2 * (index(y, rows) * columns + index(x, columns)) + axis] / UNIT));
        }
        moved.ifPresent(active::add);
        if (active.size() > MAX_HINTS) {
            active.remove(0);
        }
    }

    private static int index(int cell, int count) {
        return Math.min(count - 1, cell / SPACING);
    }

    /** Undoes a hint. */
    public void remove(String id) {
        active.removeIf(hint -> hint.id().equals(id));
    }

    /** Drops the hints whose class is not one of a model that has this many. */
    void removeClassesFrom(int classes) {
        active.removeIf(hint -> hint.label() >= classes);
    }

    /** Drops all hints and history, at a scene cut. */
    public void clear() {
        active.clear();
        history.clear();
        framesSinceCut = 0;
    }

    /** Moves every hint on by a frame, along a flow on a grid half as fine. */
    public void advance(Flow flow) {
        byte[] motion = addToHistory();
        for (int at = 0; at < columns * rows; at++) {
            int cell = coarse(flow, at % columns * SPACING + SPACING / 2, at / columns * SPACING + SPACING / 2);
            motion[2 * at] = (byte) Math.max(-127, Math.min(127, Math.round(2 * flow.x()[cell] * UNIT)));
            motion[2 * at + 1] = (byte) Math.max(-127, Math.min(127, Math.round(2 * flow.y()[cell] * UNIT)));
        }
        moveHints((axis, x, y) -> 2 * (axis == 0 ? flow.x() : flow.y())[coarse(flow, x, y)]);
    }

    /** Counts a frame in which nothing moved. */
    public void advanceWithoutMotion() {
        Arrays.fill(addToHistory(), (byte) 0);
        moveHints((axis, x, y) -> 0);
    }

    /** Returns the new frame's entry, for the caller to fill. */
    private byte[] addToHistory() {
        byte[] motion = history.size() == HISTORY_FRAMES ? history.remove() : new byte[2 * columns * rows];
        history.add(motion);
        framesSinceCut = Math.min(framesSinceCut, Integer.MAX_VALUE - 1) + 1;
        return motion;
    }

    private void moveHints(FlowLookup motion) {
        List<Hint> moved =
                active.stream().flatMap(hint -> follow(hint, motion).stream()).toList();
        active.clear();
        active.addAll(moved);
    }

    private static int coarse(Flow flow, int x, int y) {
        return y / 2 * flow.size().width() + x / 2;
    }

    private interface FlowLookup {
        float at(int axis, int x, int y);
    }

    /**
     * Moves a hint on by one frame; empty if it leaves the frame or expires. The flow is backward, so it must be read
     * at the hint's new position, which two fixed-point iterations find.
     */
    private Optional<Hint> follow(Hint hint, FlowLookup motion) {
        float x = hint.x();
        float y = hint.y();
        for (int round = 0; round < 2; round++) {
            int column = Math.min(grid.width() - 1, (int) (x * grid.width()));
            int row = Math.min(grid.height() - 1, (int) (y * grid.height()));
            x = hint.x() - motion.at(0, column, row) / grid.width();
            y = hint.y() - motion.at(1, column, row) / grid.height();
            if (!(x >= 0 && x <= 1 && y >= 0 && y <= 1) || hint.framesLeft() <= 1) {
                return Optional.empty();
            }
        }
        return Optional.of(new Hint(hint.id(), hint.label(), x, y, hint.framesLeft() - 1));
    }
}
