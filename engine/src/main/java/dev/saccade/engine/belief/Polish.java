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
    private static final float MOST_FREE_SHARE = 0.025f;
    /** A class whose share is under the best's by more than this factor is no candidate. */
    private static final int RIVAL_FACTOR = 3;
    /** The kernel's deviation in cells. */
    private static final float CELLS = 8;
    /** The kernel's deviation in {@link #tone}. */
    private static final float LEVELS = 5;
    /** The stored variance from which evidence is weak: that of fifteen observations. */
    private static final int WEAK = 240;
    /** Lambda. One short step, left unrounded, beat longer ones and more: the shares place an edge within its cell. */
    private static final float PROXIMAL_STEP = 0.3f;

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
    private final int mostFree;
    private final int[] free;

    private final boolean[] taken;
    private final int[] margins = new int[Cells.WHOLE + 1];

    /** Prepares for a grid, with this weight on the bilateral kernel. */
    public Polish(Size grid, float weight) {
        this.grid = grid;
        this.weight = weight;
        free = new int[grid.area()];
        mostFree = (int) (MOST_FREE_SHARE * grid.area());
        crf = new SparseCrf(5 * mostFree, Cells.RANKS);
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
            byte[][] lab,
            @Nullable RegionCrf regions,
            double share,
            BooleanSupplier mayGoOn) {
        int count = chooseFree(view, (int) (share * mostFree));

        crf.clear();
        for (int i = 0; i < count; i++) {
            addFree(free[i], view[free[i]], lab, (belief.variance()[free[i]] & 255) >= WEAK ? regions : null);
        }
        for (int i = 0; i < count; i++) {
            int x = free[i] % grid.width();
            int y = free[i] / grid.width();
            addFixed(x - 1, y, view, lab);
            addFixed(x + 1, y, view, lab);
            addFixed(x, y - 1, view, lab);
            addFixed(x, y + 1, view, lab);
        }
        int passes = crf.solve(weight, PROXIMAL_STEP, 1, mayGoOn);
        for (int i = 0; i < count; i++) {
            view[free[i]] = mixer.reweigh(view[free[i]], crf.shareOf(i, 0), crf.shareOf(i, 1), crf.shareOf(i, 2));
        }
        return passes;
    }

    private int chooseFree(long[] view, int most) {
        Arrays.fill(margins, 0);
        Arrays.fill(taken, false);
        int listed = 0;
        for (int at = 0; at < view.length; at++) {
            if (margin(view[at]) < UNCERTAIN) {
                margins[margin(view[at])]++;
                free[listed++] = at;
            }
        }
        int bound = 0;
        for (int room = most - margins[0]; bound < UNCERTAIN && room >= 0; room -= margins[bound]) {
            bound++;
        }
        int count = 0;
        for (int i = 0; i < listed; i++) {
            int at = free[i];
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

    /** Lightness, shifted by one axis of colour. Both axes gained little more on real streets, and doubled the cost. */
    private static float tone(byte[][] lab, int at) {
        return ((lab[0][at] & 255) + 2 * ((lab[1][at] & 255) - (lab[2][at] & 255))) / LEVELS;
    }

    private void addFree(int at, long cell, byte[][] lab, @Nullable RegionCrf regions) {
        int x = at % grid.width();
        int y = at / grid.width();
        crf.addFree(x / CELLS, y / CELLS, tone(lab, at));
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

    private void addFixed(int x, int y, long[] view, byte[][] lab) {
        int at = y * grid.width() + x;
        if (x >= 0 && y >= 0 && x < grid.width() && y < grid.height() && !taken[at]) {
            taken[at] = true;
            crf.addFixed(x / CELLS, y / CELLS, tone(lab, at), Cells.label(view[at], 0));
        }
    }
}
