package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.Posterior;
import dev.saccade.engine.internal.network.Probe;
import dev.saccade.engine.model.ModelInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Finds the probe with the greatest expected benefit for a number of input pixels: a window of any shape at one of a
 * few scales, or the whole frame scaled down. A workspace for one working size.
 *
 * <p>A probe's benefit is the sum, over the tiles that it covers, of the label change expected there times the Kalman
 * gain with which its observation would be fused. A downscaled window covers more, but has more variance and so less
 * gain.
 */
public final class WindowSearch {
    /** A tile's side, in cells. */
    private static final int TILE = 8;
    /** In a thinner window most cells are near an edge, where the network lacks context. */
    private static final int MAX_ASPECT = 3;
    /** The scales at which a window is tried. Each covers nearly twice the area of the one before. */
    private static final float[] SCALES = {1, 0.75f, 0.56f};
    /** The weight of the tiles along a window's edge, whose observations fusion also trusts less. */
    private static final float EDGE_TILE_WEIGHT = 0.3f;

    private final ModelInfo model;
    private final Size working;
    private final Size grid;
    private final Size tiles;
    private final int step;
    private final float[] change;
    private final float[] variance;
    /** The integral image of the tiles' benefit, with a leading row and column of zeros. */
    private final float[] integral;

    private float bestBenefit;

    /** Prepares for a model at a working size. */
    public WindowSearch(ModelInfo model, Size working) {
        this.model = model;
        this.working = working;
        grid = working.half();
        tiles = new Size((grid.width() + TILE - 1) / TILE, (grid.height() + TILE - 1) / TILE);
        step = model.windowStep();
        change = new float[tiles.area()];
        variance = new float[tiles.area()];
        integral = new float[(tiles.width() + 1) * (tiles.height() + 1)];
    }

    /** The grid of cells that probes cover. */
    public Size grid() {
        return grid;
    }

    /** The fewest input pixels that make a useful probe. */
    public int minPixels() {
        int side = (model.minInputSide() + step - 1) / step * step;
        return model.fixedInput().isPresent() ? maxPixels() : Math.min(side * side, maxPixels());
    }

    /** The input pixels of a whole-frame run. */
    public int maxPixels() {
        return model.wholeInput(working).area();
    }

    /** The whole frame, at the highest resolution that this many input pixels allow. */
    public Probe whole(int pixels) {
        Size input = model.wholeInput(working);
        if (pixels < input.area() && model.fixedInput().isEmpty()) {
            double scale = Math.sqrt((double) pixels / working.area());
            int height = Math.max(step, (int) Math.round(working.height() * scale / step) * step);
            input = new Size(Math.max(step, Math.min(working.width(), pixels / height) / step * step), height);
        }
        return probe(Box.of(grid), input);
    }

    private Probe probe(Box box, Size input) {
        return new Probe(box, input, varianceAt(scaleOf(box.size(), input)));
    }

    private float scaleOf(Size cells, Size input) {
        return (float) Math.min(1, Math.sqrt(input.area() / (4.0 * cells.area())));
    }

    /** An observation's variance is inversely proportional to the number of input pixels for each cell. */
    private static float varianceAt(float scale) {
        return 1 / (scale * scale);
    }

    /** The best probe of at most this many pixels, which are at least {@link #minPixels}. */
    public Probe best(int pixels, CellValue values, Posterior posterior) {
        Probe best = whole(pixels);
        if (pixels >= working.area()) {
            return best;
        }
        sumOverTiles(values, posterior);
        buildIntegralImage(scaleOf(grid, best.input()));
        bestBenefit = integral[integral.length - 1];
        for (float scale : SCALES) {
            buildIntegralImage(scale);
            for (Size input : inputSizes(pixels, scale)) {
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

    /**
     * Picks a centre anywhere and then moves the window inside the frame, so that the frame's edges are covered often
     * enough.
     */
    private static int place(int length, int gridLength, SplittableRandom random) {
        return Math.max(0, Math.min(gridLength - length, random.nextInt(gridLength) - length / 2));
    }

    /** Sums each tile's value, and its value-weighted variance, from every second cell along each side. */
    private void sumOverTiles(CellValue values, Posterior posterior) {
        Arrays.fill(change, 0);
        Arrays.fill(variance, 0);
        for (int y = 0; y < grid.height(); y += 2) {
            for (int x = 0; x < grid.width(); x += 2) {
                int tile = y / TILE * tiles.width() + x / TILE;
                float value = values.at(x, y);
                change[tile] += value;
                variance[tile] += value * (posterior.variance()[y * grid.width() + x] & 255);
            }
        }
    }

    private void buildIntegralImage(float scale) {
        float noise = Belief.VARIANCE_UNIT * varianceAt(scale);
        // The changes that a low-resolution probe makes are often wrong. Without this discount mIoU fell by several
        // points.
        float reliability = scale * scale;
        int stride = tiles.width() + 1;
        for (int y = 0, tile = 0; y < tiles.height(); y++) {
            float row = 0;
            for (int x = 0; x < tiles.width(); x++, tile++) {
                row += change[tile] > 0
                        ? reliability * change[tile] * variance[tile] / (variance[tile] + noise * change[tile])
                        : 0;
                integral[(y + 1) * stride + x + 1] = integral[y * stride + x + 1] + row;
            }
        }
    }

    private List<Size> inputSizes(int pixels, float scale) {

        int widest = (int) (working.width() * scale) / step * step;
        int tallest = (int) (working.height() * scale) / step * step;
        if (model.fixedInput().isPresent()) {
            Size fixed = model.fixedInput().get();
            return fixed.width() <= working.width() * scale && fixed.height() <= working.height() * scale
                    ? List.of(fixed)
                    : List.of();
        }
        List<Size> inputSizes = new ArrayList<>();
        for (int height = Math.min(model.minInputSide(), tallest) / step * step; height <= tallest; height += step) {
            int width = Math.min(widest, pixels / Math.max(1, height) / step * step);
            if (height > 0
                    && width >= Math.min(model.minInputSide(), widest)
                    && width <= MAX_ASPECT * height
                    && height <= MAX_ASPECT * width) {
                inputSizes.add(new Size(width, height));
            }
        }
        return inputSizes;
    }

    /** Tries a window at every tile position, and returns it at the best one if that beats {@code best}. */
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
                float benefit = EDGE_TILE_WEIGHT * sum(left, top, right, bottom) + (1 - EDGE_TILE_WEIGHT) * inner;
                if (benefit > bestBenefit) {
                    bestBenefit = benefit;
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
        return integral[bottom * stride + right]
                - integral[bottom * stride + left]
                - integral[top * stride + right]
                + integral[top * stride + left];
    }
}
