package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.geometry.Runs;
import java.util.Arrays;

/** The pairs of adjacent cells whose best classes differ, in one observation. A workspace for one thread. */
final class ClassEdges {
    /** What {@link #soften} gives the other class right beside an edge, out of 255. More eroded thin objects. */
    private static final int SOFTENED_PROBABILITY = 110;

    /** Each edge as {@code y << 16 | x << 1 | down}: between that cell and the one to its right, or the one below. */
    private int[] edges = new int[0];

    private int count;
    private long marginSum;

    /** Lists the edges that start in some runs of a grid of packed cells. An empty cell has none. */
    void find(long[] cells, Size size, Runs runs) {
        count = 0;
        marginSum = 0;
        int width = size.width();
        runs.forEach((start, end, y) -> {
            if (edges.length < count + 2 * width) {
                edges = Arrays.copyOf(edges, 2 * (count + 2 * width));
            }
            findInRun(cells, start, end, y, width, y + 1 < size.height() ? width : 0);
        });
    }

    private void findInRun(long[] cells, int start, int end, int y, int width, int toBelow) {
        for (int x = start, at = y * width + start; x < end; x++, at++) {
            long cell = cells[at];
            long right = cells[x + 1 < width ? at + 1 : at];
            long below = cells[at + toBelow];
            if (PackedCell.label((cell ^ right) | (cell ^ below), 0) != 0) {
                addIfEdge(cell, right, y << 16 | x << 1);
                addIfEdge(cell, below, y << 16 | x << 1 | 1);
            }
        }
    }

    private void addIfEdge(long cell, long neighbour, int edge) {
        if (PackedCell.label(cell ^ neighbour, 0) != 0 && neighbour != 0) {
            edges[count++] = edge;
            marginSum += margin(cell) + margin(neighbour);
        }
    }

    private static int margin(long cell) {
        return PackedCell.probability(cell, 0) - PackedCell.probability(cell, 1);
    }

    int count() {
        return count;
    }

    /** The column of the cell on the left of an edge, or above it. */
    int x(int edge) {
        return (edges[edge] & 0xFFFF) >> 1;
    }

    /** That cell's row. */
    int y(int edge) {
        return edges[edge] >>> 16;
    }

    /**
     * The number of cells over which certainty of one class would turn into certainty of the other, at the mean slope
     * across the edges; 1 for a step. It shows how coarse a network is even if that upsamples its own output.
     */
    float transitionWidth() {
        return 2f * PackedCell.CERTAIN * count / Math.max(1, marginSum);
    }

    /**
     * Gives the cells within {@code radius} of an edge a probability for the class across it, which falls with the
     * distance. No cell's best class changes. A model that gives only class ids has no doubt to work on without this.
     */
    void soften(long[] cells, Size size, int radius) {
        for (int edge = 0; edge < count; edge++) {
            boolean down = (edges[edge] & 1) != 0;
            int at = y(edge) * size.width() + x(edge);
            int step = down ? size.width() : 1;
            int before = (down ? y(edge) : x(edge)) + 1;
            int after = (down ? size.height() : size.width()) - before;
            softenRun(cells, at, -step, Math.min(radius, before), radius);
            softenRun(cells, at + step, step, Math.min(radius, after), radius);
        }
    }

    /** Softens a line of cells of one class that starts at an edge and leads away from it. */
    private static void softenRun(long[] cells, int first, int step, int length, int radius) {
        int own = PackedCell.label(cells[first], 0);
        int other = PackedCell.label(cells[first - step], 0);
        for (int i = 0, at = first; i < length && PackedCell.label(cells[at], 0) == own; i++, at += step) {
            int probability = SOFTENED_PROBABILITY * (radius - i) / radius;
            if (probability > PackedCell.probability(cells[at], 1)) {
                cells[at] = PackedCell.entry(own, PackedCell.CERTAIN - probability, 0)
                        | PackedCell.entry(other, probability, 1);
            }
        }
    }
}
