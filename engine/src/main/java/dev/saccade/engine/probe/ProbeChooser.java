package dev.saccade.engine.probe;

import dev.saccade.engine.belief.Belief;
import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.ModelInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Finds the probe that promises most for a number of input pixels: a window of any shape at one of a few scales,
 * or the whole frame scaled down. A workspace for one working size.
 *
 * <p>A probe's promise is the sum, over the tiles it covers, of the change expected there times the gain with which
 * its answer would be fused. A coarser look covers more, but has more variance and so less gain.
 */
public final class ProbeChooser {
    /** A tile's side, in cells. */
    public static final int TILE = 8;
    /** A smaller input shows the network too little to tell what it is. */
    private static final int LEAST_SIDE = 96;
    /** A thinner window is mostly cut edge. */
    private static final int MOST_ASPECT = 3;
    /** Each covers nearly twice the area of the last. */
    private static final float[] SCALES = {1, 0.75f, 0.56f};
    /** What the ring of tiles along a cut edge counts for, as it will in fusion. */
    private static final float RIM = 0.3f;

    private final ModelInfo model;
    private final Size working;
    private final Size grid;
    private final Size tiles;
    private final int step;
    private final float[] change;
    private final float[] variance;
    /** Sums of promise from the top left corner, with a row and a column of zeros in front. */
    private final float[] sums;

    private float bestPromise;

    /** Prepares for a model at a working size. */
    public ProbeChooser(ModelInfo model, Size working) {
        this.model = model;
        this.working = working;
        grid = working.half();
        tiles = new Size((grid.width() + TILE - 1) / TILE, (grid.height() + TILE - 1) / TILE);
        // Most networks halve their input four times, and pad what does not divide.
        step = Math.max(16, model.multiple());
        change = new float[tiles.area()];
        variance = new float[tiles.area()];
        sums = new float[(tiles.width() + 1) * (tiles.height() + 1)];
    }

    /** The fewest input pixels that make a useful probe. */
    public int leastPixels() {
        int side = (LEAST_SIDE + step - 1) / step * step;
        return model.fixedInput() != null ? mostPixels() : Math.min(side * side, mostPixels());
    }

    /** The input pixels of a whole-frame run. */
    public int mostPixels() {
        return model.wholeInput(working).area();
    }

    /** The whole frame, as large as fits. */
    public Probe whole(int pixels) {
        Size input = model.wholeInput(working);
        if (pixels < input.area() && model.fixedInput() == null) {
            double scale = Math.sqrt((double) pixels / working.area());
            int height = Math.max(step, (int) Math.round(working.height() * scale / step) * step);
            input = new Size(Math.max(step, Math.min(working.width(), pixels / height) / step * step), height);
        }
        return probe(Box.of(grid), input);
    }

    private Probe probe(Box box, Size input) {
        return new Probe(box, input, varianceAt(scaleOf(box.size(), input)), false);
    }

    private float scaleOf(Size cells, Size input) {
        return (float) Math.min(1, Math.sqrt(input.area() / (4.0 * cells.area())));
    }

    /** An answer is as good as the pixels behind it. */
    private static float varianceAt(float scale) {
        return 1 / (scale * scale);
    }

    /** What a probe is wanted for: how much the label of a cell is expected to change. */
    @FunctionalInterface
    public interface Interest {
        /** Any number from 0. */
        float at(int x, int y);
    }

    /** The best probe of at most this many pixels, which are at least {@link #leastPixels}. */
    public Probe best(int pixels, Interest interest, Belief belief) {
        Probe best = whole(pixels);
        if (pixels >= working.area()) {
            return best;
        }
        survey(interest, belief);
        integrate(scaleOf(grid, best.input()));
        bestPromise = sums[sums.length - 1];
        for (float scale : SCALES) {
            integrate(scale);
            for (Size input : inputs(pixels, scale)) {
                best = slide(input, scale, best);
            }
        }
        return best;
    }

    /** A window of at most this many pixels at full resolution, in the frame's shape and at a random place. */
    public Probe random(int pixels, SplittableRandom random) {
        Size input = whole(pixels).input();
        Size cells = new Size(Math.min(grid.width(), input.width() / 2), Math.min(grid.height(), input.height() / 2));
        return probe(
                new Box(
                        place(cells.width(), grid.width(), random),
                        place(cells.height(), grid.height(), random),
                        cells.width(),
                        cells.height()),
                input);
    }

    /** Centres the window anywhere and then moves it inside, so that the frame's edges get their turn. */
    private static int place(int length, int gridLength, SplittableRandom random) {
        return Math.max(0, Math.min(gridLength - length, random.nextInt(gridLength) - length / 2));
    }

    /** Every second cell along each side stands for its neighbours. */
    private void survey(Interest interest, Belief belief) {
        Arrays.fill(change, 0);
        Arrays.fill(variance, 0);
        for (int y = 0; y < grid.height(); y += 2) {
            for (int x = 0; x < grid.width(); x += 2) {
                int tile = y / TILE * tiles.width() + x / TILE;
                float wanted = interest.at(x, y);
                change[tile] += wanted;
                variance[tile] += wanted * (belief.variance()[y * grid.width() + x] & 255);
            }
        }
    }

    private void integrate(float scale) {
        float noise = Belief.VARIANCE_UNIT * varianceAt(scale);
        // What a coarse look changes it often changes wrongly; without this discount, mIoU fell by several points.
        float worth = scale * scale;
        int stride = tiles.width() + 1;
        for (int y = 0, tile = 0; y < tiles.height(); y++) {
            float row = 0;
            for (int x = 0; x < tiles.width(); x++, tile++) {
                row += change[tile] > 0
                        ? worth * change[tile] * variance[tile] / (variance[tile] + noise * change[tile])
                        : 0;
                sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row;
            }
        }
    }

    private List<Size> inputs(int pixels, float scale) {
        Size fixed = model.fixedInput();
        int widest = (int) (working.width() * scale) / step * step;
        int tallest = (int) (working.height() * scale) / step * step;
        if (fixed != null) {
            return fixed.width() <= working.width() * scale && fixed.height() <= working.height() * scale
                    ? List.of(fixed)
                    : List.of();
        }
        List<Size> inputs = new ArrayList<>();
        for (int height = Math.min(LEAST_SIDE, tallest) / step * step; height <= tallest; height += step) {
            int width = Math.min(widest, pixels / Math.max(1, height) / step * step);
            if (height > 0
                    && width >= Math.min(LEAST_SIDE, widest)
                    && width <= MOST_ASPECT * height
                    && height <= MOST_ASPECT * width) {
                inputs.add(new Size(width, height));
            }
        }
        return inputs;
    }

    /** Tries a window at every tile, and returns it at its best place if that beats {@code best}. */
    private Probe slide(Size input, float scale, Probe best) {
        Size cells = new Size(
                Math.min(grid.width(), Math.round(input.width() / (2 * scale))),
                Math.min(grid.height(), Math.round(input.height() / (2 * scale))));
        int across = Math.min(tiles.width(), Math.round((float) cells.width() / TILE));
        int down = Math.min(tiles.height(), Math.round((float) cells.height() / TILE));
        int bestLeft = -1;
        int bestTop = -1;
        for (int top = 0, bottom = down; bottom <= tiles.height(); top++, bottom++) {
            for (int left = 0, right = across; right <= tiles.width(); left++, right++) {

                float inner = sum(
                        left + Integer.signum(left),
                        top + Integer.signum(top),
                        right - Integer.signum(tiles.width() - right),
                        bottom - Integer.signum(tiles.height() - bottom));
                float promise = RIM * sum(left, top, right, bottom) + (1 - RIM) * inner;
                if (promise > bestPromise) {
                    bestPromise = promise;
                    bestLeft = right == tiles.width() ? grid.width() : left * TILE;
                    bestTop = bottom == tiles.height() ? grid.height() : top * TILE;
                }
            }
        }
        return bestLeft < 0
                ? best
                : probe(
                        new Box(
                                Math.min(bestLeft, grid.width() - cells.width()),
                                Math.min(bestTop, grid.height() - cells.height()),
                                cells.width(),
                                cells.height()),
                        input);
    }

    private float sum(int left, int top, int right, int bottom) {
        int stride = tiles.width() + 1;
        return sums[bottom * stride + right]
                - sums[bottom * stride + left]
                - sums[top * stride + right]
                + sums[top * stride + left];
    }
}
