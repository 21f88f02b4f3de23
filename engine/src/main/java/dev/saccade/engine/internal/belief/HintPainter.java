package dev.saccade.engine.internal.belief;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Size;
import java.util.List;

/**
 * Applies a person's hints by flood fill: a hint covers the connected cells around its point that have the same label
 * and a similar colour. The belief is not changed, so undoing a hint takes effect at once. A workspace for one grid.
 */
public final class HintPainter {
    /** In cells. A click is meant to correct one object, so the fill is limited. */
    private static final int MAX_RADIUS = 30;
    /** Within this many cells of the point, a cell is covered whatever its label and colour. */
    private static final int MIN_RADIUS = 2;
    /** In Lab levels, summed over the channels. Shading on one surface stays within it. */
    private static final int MAX_COLOUR_DISTANCE = 45;
    /** A hint fades out over this many frames at the end of its life. */
    private static final int FADE_FRAMES = 150;

    private final Size grid;
    private final CellBlender blender = new CellBlender();
    private final int[] queue;
    private final boolean[] covered;

    /** Prepares for a grid. */
    public HintPainter(Size grid) {
        this.grid = grid;
        queue = new int[grid.area()];
        covered = new boolean[grid.area()];
    }

    /** Paints each hint onto a map in place, and returns the map. {@code lab} is the frame on the same grid. */
    public ProbabilityMap paint(ProbabilityMap map, List<Hint> hints, byte[][] lab) {
        for (Hint hint : hints) {
            floodFill(hint, map.cells(), lab);
        }
        return map;
    }

    private void floodFill(Hint hint, long[] cells, byte[][] lab) {
        int seed = hint.cell(grid);
        int count = 0;
        queue[count++] = seed;
        covered[seed] = true;
        for (int i = 0; i < count; i++) {
            for (int side = 0; side < 4; side++) {
                int x = queue[i] % grid.width() + (side == 0 ? -1 : side == 1 ? 1 : 0);
                int y = queue[i] / grid.width() + (side == 2 ? -1 : side == 3 ? 1 : 0);
                if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && joins(x, y, seed, cells, lab)) {
                    queue[count++] = y * grid.width() + x;
                    covered[y * grid.width() + x] = true;
                }
            }
        }
        int strength = CellBlender.UNIT * Math.min(FADE_FRAMES, hint.framesLeft()) / FADE_FRAMES;
        for (int i = 0; i < count; i++) {
            cells[queue[i]] =
                    blender.blend(cells[queue[i]], PackedCell.entry(hint.label(), PackedCell.CERTAIN, 0), strength);
            covered[queue[i]] = false;
        }
    }

    private boolean joins(int x, int y, int seed, long[] cells, byte[][] lab) {
        int at = y * grid.width() + x;
        int dx = x - seed % grid.width();
        int dy = y - seed / grid.width();
        int colourDistance = 0;
        for (byte[] plane : lab) {
            colourDistance += Math.abs((plane[at] & 255) - (plane[seed] & 255));
        }
        int squared = dx * dx + dy * dy;
        return !covered[at]
                && (squared <= MIN_RADIUS * MIN_RADIUS
                        || (squared <= MAX_RADIUS * MAX_RADIUS
                                && colourDistance <= MAX_COLOUR_DISTANCE
                                && PackedCell.label(cells[at], 0) == PackedCell.label(cells[seed], 0)));
    }
}
