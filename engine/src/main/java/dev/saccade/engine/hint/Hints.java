package dev.saccade.engine.hint;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.motion.Flow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * One camera's hints, and enough of its recent motion to bring a hint from the frame it was given on to the present.
 */
public final class Hints {
    /** Ten seconds of video. A hint on an older frame is carried from the oldest that is kept. */
    public static final int HISTORY = 300;
    /** Keeps the state small; the oldest hint gives way. */
    private static final int MOST = 64;
    /** Motion is kept for every sixth cell, in eighths of a cell: 2.4 kB a frame. */
    private static final int SPACING = 6;

    private static final float UNIT = 8;

    private final Size grid;
    private final int columns;
    private final int rows;
    private final List<Hint> active = new ArrayList<>();
    /** Newest last. */
    private final Deque<byte[]> history = new ArrayDeque<>();
    /** Frames since the last cut, as far as is known. */
    private int sinceCut = Integer.MAX_VALUE;

    /** No hints, on this grid. */
    public Hints(Size grid) {
        this.grid = grid;
        columns = grid.width() / SPACING;
        rows = grid.height() / SPACING;
    }

    /** Those in force, oldest first. */
    public List<Hint> active() {
        return List.copyOf(active);
    }

    /**
     * Takes a hint that was given this many frames ago, unless its point has left the frame or the scene is another.
     */
    public void add(Hint hint, int framesAgo) {
        remove(hint.id());
        Optional<Hint> moved = framesAgo > sinceCut ? Optional.empty() : Optional.of(hint);
        for (byte[] motion :
                history.stream().skip(Math.max(0, history.size() - framesAgo)).toList()) {
            moved = moved.flatMap(point -> follow(
                    point, (axis, x, y) -> motion[2 * (index(y, rows) * columns + index(x, columns)) + axis] / UNIT));
        }
        moved.ifPresent(active::add);
        if (active.size() > MOST) {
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

    /** Drops everything, at a scene cut. */
    public void cut() {
        active.clear();
        history.clear();
        sinceCut = 0;
    }

    /** Moves every hint on by a frame, along a flow on a grid half as fine. */
    public void advance(Flow flow) {
        byte[] motion = history.size() == HISTORY ? history.remove() : new byte[2 * columns * rows];
        for (int at = 0; at < columns * rows; at++) {
            int cell = coarse(flow, at % columns * SPACING + SPACING / 2, at / columns * SPACING + SPACING / 2);
            motion[2 * at] = (byte) Math.max(-127, Math.min(127, Math.round(2 * flow.x()[cell] * UNIT)));
            motion[2 * at + 1] = (byte) Math.max(-127, Math.min(127, Math.round(2 * flow.y()[cell] * UNIT)));
        }
        history.add(motion);
        sinceCut = Math.min(sinceCut, Integer.MAX_VALUE - 1) + 1;
        List<Hint> moved = active.stream()
                .flatMap(hint ->
                        follow(hint, (axis, x, y) -> 2 * (axis == 0 ? flow.x() : flow.y())[coarse(flow, x, y)])
                                .stream())
                .toList();
        active.clear();
        active.addAll(moved);
    }

    private static int coarse(Flow flow, int x, int y) {
        return y / 2 * flow.size().width() + x / 2;
    }

    private interface Motion {
        float at(int axis, int x, int y);
    }

    /** Flow points back in time, so it is read where the point is now, which a second round finds. */
    private Optional<Hint> follow(Hint hint, Motion motion) {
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
