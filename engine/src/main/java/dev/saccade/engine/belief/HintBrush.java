package dev.saccade.engine.belief;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Size;

/**
 * Paints hints onto a view. A hint covers the cells around its point that the belief takes for the same thing and
 * that look alike. The belief itself is left alone, so undoing a hint takes effect at once.
 */
public final class HintBrush {
    /** A person's click corrects an object, not half the frame. In cells. */
    private static final int REACH = 30;
    /** This near, a cell is covered whatever it shows. */
    private static final int CORE = 2;
    /** In Lab levels, summed over the channels: shading on one surface stays within it. */
    private static final int ALIKE = 45;
    /** A hint weakens over its last frames. */
    private static final int FADE = 150;

    private final Size grid;
    private final Mixer mixer = new Mixer();
    private final int[] queue;
    private final boolean[] covered;

    /** Prepares for a grid. */
    public HintBrush(Size grid) {
        this.grid = grid;
        queue = new int[grid.area()];
        covered = new boolean[grid.area()];
    }

    /** Overwrites the cells that a hint covers. */
    public void paint(Hint hint, long[] view, byte[][] lab) {
        int seed = hint.cell(grid);
        int count = 0;
        queue[count++] = seed;
        covered[seed] = true;
        for (int i = 0; i < count; i++) {
            for (int side = 0; side < 4; side++) {
                int x = queue[i] % grid.width() + (side == 0 ? -1 : side == 1 ? 1 : 0);
                int y = queue[i] / grid.width() + (side == 2 ? -1 : side == 3 ? 1 : 0);
                if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && joins(x, y, seed, view, lab)) {
                    queue[count++] = y * grid.width() + x;
                    covered[y * grid.width() + x] = true;
                }
            }
        }
        int strength = Mixer.UNIT * Math.min(FADE, hint.framesLeft()) / FADE;
        for (int i = 0; i < count; i++) {
            view[queue[i]] = mixer.blend(view[queue[i]], Cells.entry(hint.label(), Cells.WHOLE, 0), strength);
            covered[queue[i]] = false;
        }
    }

    private boolean joins(int x, int y, int seed, long[] view, byte[][] lab) {
        int at = y * grid.width() + x;
        int dx = x - seed % grid.width();
        int dy = y - seed / grid.width();
        int unlike = 0;
        for (byte[] plane : lab) {
            unlike += Math.abs((plane[at] & 255) - (plane[seed] & 255));
        }
        int squared = dx * dx + dy * dy;
        return !covered[at]
                && (squared <= CORE * CORE
                        || (squared <= REACH * REACH
                                && unlike <= ALIKE
                                && Cells.label(view[at], 0) == Cells.label(view[seed], 0)));
    }
}
