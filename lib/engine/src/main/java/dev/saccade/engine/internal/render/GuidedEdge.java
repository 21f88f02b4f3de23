package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Places the edge between two classes on a frame's own pixels, within one square of four cells. It is guided upsampling
 * (He, Sun and Tang, "Guided Image Filtering", ECCV 2010): over the sixteen cells around the square, one class's lead is
 * fitted as a linear function of brightness, and each pixel's own brightness then decides its class.
 *
 * <p>Departures: there is one fit for a square, and not a mean of several. What brightness leaves unexplained is fitted
 * by a plane, so that an edge with no contrast is a smooth line and not a staircase. A workspace for one thread.
 */
public final class GuidedEdge {
    /** The cells along each side of the fit. */
    private static final int WINDOW = 4;

    /** The paper's epsilon, in squared levels of brightness: about the variance of sensor noise and compression. */
    private static final float NOISE_VARIANCE = 30;

    /** Over the window: the sum of each cell's squared distance from the middle, along one axis. */
    private static final float SQUARED_DISTANCES = 20;

    /** In pixels of the guide. More would take longer to fetch, and show nothing that a mask could use. */
    private static final int MAX_CELL_SIDE = 5;

    private final Size grid;

    /** The guide has one pixel for {@code 1 << shift} of the image's, along each side. */
    private final int shift;

    private final Size guideSize;

    /** For each column and row of cells: the first of the guide's two that are nearest to its centre. */
    private final int[] columnOf;

    private final int[] rowOf;

    private byte[] guide = new byte[0];
    private float perLevel;
    private float perColumn;
    private float perRow;
    private float offset;

    /** Prepares to draw this grid at a size that is no smaller. */
    public GuidedEdge(Size grid, Size size) {
        this.grid = grid;
        double cellSide = Math.min((double) size.width() / grid.width(), (double) size.height() / grid.height());
        shift = Math.max(0, Math.getExponent(2 * cellSide / MAX_CELL_SIDE));
        guideSize = new Size(((size.width() - 1) >> shift) + 1, ((size.height() - 1) >> shift) + 1);
        columnOf = centres(grid.width(), guideSize.width());
        rowOf = centres(grid.height(), guideSize.height());
    }

    private static int[] centres(int cells, int pixels) {
        return IntStream.range(0, cells)
                .map(cell -> Math.max(0, Math.min(pixels - 2, (int) ((cell + 0.5) * pixels / cells - 0.5))))
                .toArray();
    }

    /** Turns to a frame, of which {@code brightness} gives a byte for each pixel at the size that it is asked for. */
    public void load(Function<Size, byte[]> brightness) {
        guide = brightness.apply(guideSize);
    }

    /** Fits the lead of one class over another, for the square whose top left cell is given. */
    void fit(ScoreGrid scores, int x, int y, int own, int other) {
        int pitch = guideSize.width();
        float leads = 0;
        float leadsAcross = 0;
        float leadsDown = 0;
        float products = 0;
        int levels = 0;
        int levelsAcross = 0;
        int levelsDown = 0;
        int squares = 0;
        for (int j = 0; j < WINDOW; j++) {
            int row = Math.max(0, Math.min(grid.height() - 1, y - 1 + j));
            for (int i = 0; i < WINDOW; i++) {
                int column = Math.max(0, Math.min(grid.width() - 1, x - 1 + i));
                int at = rowOf[row] * pitch + columnOf[column];
                int level = ((guide[at] & 255)
                                + (guide[at + 1] & 255)
                                + (guide[at + pitch] & 255)
                                + (guide[at + pitch + 1] & 255)
                                + 2)
                        >> 2;
                float lead = scores.lead(row * grid.width() + column, own, other);
                leads += lead;
                leadsAcross += i * lead;
                leadsDown += j * lead;
                products += level * lead;
                levels += level;
                levelsAcross += i * level;
                levelsDown += j * level;
                squares += level * level;
            }
        }
        float count = WINDOW * WINDOW;
        perLevel = (products - levels * leads / count) / (squares - levels * levels / count + count * NOISE_VARIANCE);
        float rest = leads - perLevel * levels;
        float middle = (WINDOW - 1) / 2f;
        perColumn = (leadsAcross - perLevel * levelsAcross - middle * rest) / SQUARED_DISTANCES;
        perRow = (leadsDown - perLevel * levelsDown - middle * rest) / SQUARED_DISTANCES;
        offset = rest / count - (perColumn + perRow) / 2;
    }

    /**
     * The fitted lead at a pixel of the image.
     *
     * @param right how far the pixel lies across the square, from 0 to 1, as {@code down} is
     */
    float leadAt(int column, int row, float right, float down) {
        int level = guide[(row >> shift) * guideSize.width() + (column >> shift)] & 255;
        return perLevel * level + perColumn * right + perRow * down + offset;
    }
}
