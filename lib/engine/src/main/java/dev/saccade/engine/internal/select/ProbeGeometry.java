package dev.saccade.engine.internal.select;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.geometry.Grid;
import dev.saccade.engine.internal.geometry.Probe;
import dev.saccade.engine.model.ModelInfo;
import java.util.List;
import java.util.SplittableRandom;

/** The probes that a model takes at one working size. */
public final class ProbeGeometry {
    /** The scales at which a probe is tried. Each covers nearly twice the area of the one before. */
    private static final List<Float> SCALES = List.of(1f, 0.75f, 0.56f);

    private final ModelInfo model;
    private final Size working;
    private final Grid grid;
    private final int step;
    private final List<WindowShapes> windowShapes;

    /** Prepares for a model on a grid. */
    public ProbeGeometry(ModelInfo model, Grid grid) {
        this.model = model;
        this.grid = grid;
        working = grid.working();
        step = model.windowStep();
        windowShapes = SCALES.stream()
                .map(scale -> WindowShapes.of(model, grid, scale))
                .toList();
    }

    /** The grid of cells that probes cover. */
    public Grid grid() {
        return grid;
    }

    /** Whether the model may be shown a mirror image. */
    public boolean mayMirror() {
        return model.mirror();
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
        return probe(Box.of(grid.size()), input);
    }

    /** The whole frame at each scale, or as near to it as this many input pixels allow. */
    List<Probe> wholeFrames(int pixels) {
        return SCALES.stream()
                .map(scale -> Math.min(pixels, Math.max(minPixels(), (int) (scale * scale * maxPixels()))))
                .distinct()
                .map(this::whole)
                .toList();
    }

    /** The variance of a whole-frame run: 1, unless the model's fixed input is smaller than the working size. */
    float bestWholeFrameVariance() {
        return grid.varianceOf(whole(maxPixels()));
    }

    List<WindowShapes> windowShapes() {
        return windowShapes;
    }

    Probe probe(Box cells, Size input) {
        return new Probe(grid.toSource(cells), input);
    }

    /** A window of at most this many pixels at full resolution, in the frame's shape and at a random place. */
    public Probe random(int pixels, SplittableRandom random) {
        Size input = whole(pixels).input();
        Size cells = new Size(
                Math.min(grid.size().width(), input.width() / grid.cellSide()),
                Math.min(grid.size().height(), input.height() / grid.cellSide()));
        return probe(
                new Box(
                        place(cells.width(), grid.size().width(), random),
                        place(cells.height(), grid.size().height(), random),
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
}
