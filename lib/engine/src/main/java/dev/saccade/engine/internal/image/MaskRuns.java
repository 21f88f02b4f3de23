package dev.saccade.engine.internal.image;

/**
 * An immutable copy of {@link LabelRuns}. It counts the pixels of each label in time that grows with the class
 * boundaries, and not with the area.
 */
public final class MaskRuns {
    private static final int LABELS = 256;

    /** All rows' runs, one row after another. */
    private final int[] runs;
    /** The index of each row's first run, and then the number of runs. */
    private final int[] rowStarts;

    /** Copies an image. */
    public MaskRuns(LabelRuns image) {
        int[][] rows = image.rows();
        rowStarts = new int[rows.length + 1];
        for (int y = 0; y < rows.length; y++) {
            rowStarts[y + 1] = rowStarts[y] + image.countRuns(y);
        }
        runs = new int[rowStarts[rows.length]];
        for (int y = 0; y < rows.length; y++) {
            System.arraycopy(rows[y], 0, runs, rowStarts[y], rowStarts[y + 1] - rowStarts[y]);
        }
    }

    /** The number of pixels of each label, from 0 to 255. */
    public int[] count() {
        int[] pixels = new int[LABELS];
        for (int y = 0; y + 1 < rowStarts.length; y++) {
            addSpan(y, 0, LabelRuns.end(runs[rowStarts[y + 1] - 1]), pixels);
        }
        return pixels;
    }

    /** The same within some spans. Each is three numbers: a row, a first column, and the column after the last. */
    public int[] count(int[] spans) {
        int[] pixels = new int[LABELS];
        for (int i = 0; i < spans.length; i += 3) {
            addSpan(spans[i], spans[i + 1], spans[i + 2], pixels);
        }
        return pixels;
    }

    private void addSpan(int y, int from, int to, int[] pixels) {
        for (int i = rowStarts[y], x = from; x < to; i++) {
            int end = Math.min(to, LabelRuns.end(runs[i]));
            if (end > x) {
                pixels[LabelRuns.label(runs[i])] += end - x;
                x = end;
            }
        }
    }

    /** The memory that it takes. */
    public int bytes() {
        return Integer.BYTES * (runs.length + rowStarts.length);
    }
}
