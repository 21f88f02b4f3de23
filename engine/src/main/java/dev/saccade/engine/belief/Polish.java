package dev.saccade.engine.belief;

import dev.saccade.engine.image.Size;
import dev.saccade.inference.dense.SparseCrf;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** PROX-LP on a view's uncertain cells, with the sure cells around them held. A workspace for one grid. */
public final class Polish {
    // The constants were chosen on CamVid train and generated streets. Freeing more cells, or a kernel that is wider
    // in brightness, wore thin objects away.
    /** A cell is uncertain when its two best shares are closer than this. */
    private static final int UNCERTAIN = 110;
    /** Bounds the work on a frame that is uncertain all over; the least sure cells go first. */
    private static final float MOST_FREE_SHARE = 0.05f;
    /** A class whose share is under the best's by more than this factor is no candidate. */
    private static final int RIVAL_FACTOR = 3;
    /** The kernel's deviation in cells. */
    private static final float CELLS = 6;
    /** The kernel's deviation in lightness. Colour added nothing but two dimensions to the lattice. */
    private static final float LEVELS = 5;
    /** The stored variance from which evidence is weak: that of eight observations. */
    private static final int WEAK = 128;
    /** How far, out of 256, a solved cell moves towards its label, so that drawing keeps the decision. */
    private static final int COMMITMENT = 50;
    /** Further steps lowered the energy, but not the error. */
    private static final int STEPS = 1;

    private static final float[] COST = new float[Cells.WHOLE + 1];

    static {
        for (int share = 1; share < COST.length; share++) {
            COST[share] = (float) -StrictMath.log((double) share / Cells.WHOLE);
        }
    }

    private final Size grid;
    private final float weight;
    private final SparseCrf crf;
    private final Mixer mixer = new Mixer();
    private final int[] free;

    private final boolean[] taken;
    private final int[] margins = new int[Cells.WHOLE + 1];

    /** Prepares for a grid, with this weight on the bilateral kernel. */
    public Polish(Size grid, float weight) {
        this.grid = grid;
        this.weight = weight;
        free = new int[(int) (MOST_FREE_SHARE * grid.area())];
        crf = new SparseCrf(5 * free.length, Cells.RANKS);
        taken = new boolean[grid.area()];
    }

    /**
     * Overwrites the uncertain cells of a view, and returns the passes of the ordered filter that it took.
     *
     * @param regions whose MAP is the start where evidence is weak, if they were solved for this frame
     * @param share of the most cells that it would solve, when time is short
     */
    public int apply(
            long[] view,
            Belief belief,
            byte[] lightness,
            @Nullable RegionCrf regions,
            double share,
            BooleanSupplier mayGoOn) {
        int count = chooseFree(view, (int) (share * free.length));

        crf.clear();
        for (int i = 0; i < count; i++) {
            addFree(free[i], view[free[i]], lightness, (belief.variance()[free[i]] & 255) >= WEAK ? regions : null);
        }
        for (int i = 0; i < count; i++) {
            int x = free[i] % grid.width();
            int y = free[i] / grid.width();
            addFixed(x - 1, y, view, lightness);
            addFixed(x + 1, y, view, lightness);
            addFixed(x, y - 1, view, lightness);
            addFixed(x, y + 1, view, lightness);
        }
        int passes = crf.solve(weight, STEPS, mayGoOn);
        for (int i = 0; i < count; i++) {
            long cell = view[free[i]];
            int rank = crf.slotOf(i);
            // Swapping the two classes keeps the shares, which place the edge within the cell.
            long swap = Cells.label(cell, 0) ^ Cells.label(cell, rank);
            view[free[i]] = mixer.blend(
                    cell ^ swap ^ (swap << (16 * rank)),
                    Cells.entry(Cells.label(cell, rank), Cells.WHOLE, 0),
                    COMMITMENT);
        }
        return passes;
    }

    private int chooseFree(long[] view, int most) {
        Arrays.fill(margins, 0);
        for (long cell : view) {
            if (margin(cell) < UNCERTAIN) {
                margins[margin(cell)]++;
            }
        }
        int bound = 0;
        for (int room = most - margins[0]; bound < UNCERTAIN && room >= 0; room -= margins[bound]) {
            bound++;
        }
        int count = 0;
        for (int at = 0; at < view.length; at++) {
            taken[at] = margin(view[at]) < bound;
            if (taken[at]) {
                free[count++] = at;
            }
        }
        return count;
    }

    private static int margin(long cell) {
        return Math.abs(Cells.share(cell, 0) - Cells.share(cell, 1));
    }

    private void addFree(int at, long cell, byte[] lightness, @Nullable RegionCrf regions) {
        int x = at % grid.width();
        int y = at / grid.width();
        crf.addFree(x / CELLS, y / CELLS, (lightness[at] & 255) / LEVELS);
        int start = regions == null ? -1 : regions.classAt(x, y);
        boolean fromRegion = start >= 0 && Cells.shareOf(cell, start) > 0;
        for (long rest = cell; rest != 0; rest >>>= 16) {
            int label = Cells.label(rest, 0);
            int share = Cells.share(rest, 0);
            if (share * RIVAL_FACTOR < Cells.share(cell, 0) && !fromRegion) {
                break;
            }
            crf.addCandidate(label, COST[share], !fromRegion ? (float) share / Cells.WHOLE : label == start ? 1 : 0);
        }
    }

    private void addFixed(int x, int y, long[] view, byte[] lightness) {
        int at = y * grid.width() + x;
        if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && !taken[at]) {
            taken[at] = true;
            crf.addFixed(x / CELLS, y / CELLS, (lightness[at] & 255) / LEVELS, Cells.label(view[at], 0));
        }
    }
}
