package dev.saccade.engine.internal.select;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * Scores every window of one scale on an integral image. There are thousands, so it reports only the best for each span
 * across and for each span down. A workspace for one thread.
 */
final class WindowSweep {
    private final WindowShapes shapes;

    // By span across.
    private final int[] widths;
    private final int[] innerStarts;
    private final int[] innerEnds;
    private final int[] coreStarts;
    private final int[] coreEnds;
    private final float[] bestSurplus;
    private final int[] bestDown;

    /** For one span down: the running sums across of its inner rows' worth, and of its core's. */
    private final float[] innerSums;

    private final float[] coreSums;

    /** Takes a window whose worth exceeds its price. */
    @FunctionalInterface
    interface Visitor {
        void visit(float surplus, Span across, Span down);
    }

    WindowSweep(WindowShapes shapes, int tileColumns) {
        this.shapes = shapes;
        widths = ofEach(shapes.across(), Span::inputLength);
        innerStarts = ofEach(shapes.across(), span -> span.inner().start());
        innerEnds = ofEach(shapes.across(), span -> span.inner().end());
        coreStarts = ofEach(shapes.across(), span -> span.core().start());
        coreEnds = ofEach(shapes.across(), span -> span.core().end());
        bestSurplus = new float[widths.length];
        bestDown = new int[widths.length];
        innerSums = new float[tileColumns + 1];
        coreSums = new float[tileColumns + 1];
    }

    private static int[] ofEach(List<Span> spans, ToIntFunction<Span> value) {
        return spans.stream().mapToInt(value).toArray();
    }

    WindowShapes shapes() {
        return shapes;
    }

    /** {@code integral} is of the tiles' worth, with a leading row and column of zeros. */
    void sweep(float[] integral, int maxPixels, float perPixel, float perCall, Visitor visitor) {
        Arrays.fill(bestSurplus, 0);
        for (int index = 0; index < shapes.down().size(); index++) {
            Span down = shapes.down().get(index);
            sumRows(integral, down.inner(), innerSums);
            sumRows(integral, down.core(), coreSums);
            sweepAcross(index, maxPixels / down.inputLength(), perPixel * down.inputLength(), perCall, visitor);
        }
        for (int across = 0; across < widths.length; across++) {
            if (bestSurplus[across] > 0) {
                visitor.visit(
                        bestSurplus[across],
                        shapes.across().get(across),
                        shapes.down().get(bestDown[across]));
            }
        }
    }

    private static void sumRows(float[] integral, Span.Range rows, float[] sums) {
        int top = rows.start() * sums.length;
        int bottom = rows.end() * sums.length;
        for (int x = 0; x < sums.length; x++) {
            sums[x] = integral[bottom + x] - integral[top + x];
        }
    }

    /** {@code perColumn} is the price of one column of the input. */
    private void sweepAcross(int down, int maxWidth, float perColumn, float perCall, Visitor visitor) {
        float greatest = 0;
        int best = 0;
        for (int across = 0; across < widths.length && widths[across] <= maxWidth; across++) {
            float inner = innerSums[innerEnds[across]] - innerSums[innerStarts[across]];
            float core = coreSums[coreEnds[across]] - coreSums[coreStarts[across]];
            float surplus = 0.5f * (inner + core) - perColumn * widths[across] - perCall;
            if (surplus > bestSurplus[across]) {
                bestSurplus[across] = surplus;
                bestDown[across] = down;
            }
            if (surplus > greatest) {
                greatest = surplus;
                best = across;
            }
        }
        if (greatest > 0) {
            visitor.visit(greatest, shapes.across().get(best), shapes.down().get(down));
        }
    }
}
