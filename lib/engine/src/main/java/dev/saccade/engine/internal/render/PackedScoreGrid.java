package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;

/** {@linkplain PackedCell Packed cells} as a {@link ScoreGrid}. Only each one's best class is tried. */
record PackedScoreGrid(Size size, long[] cells) implements ScoreGrid {
    @Override
    public void best(int first, int count, byte[] classes) {
        for (int at = first; at < first + count; at++) {
            classes[at] = (byte) PackedCell.label(cells[at], 0);
        }
    }

    @Override
    public float score(int at, int id) {
        return PackedCell.probabilityOf(cells[at], id);
    }

    @Override
    public float lead(int at, int id, int other) {
        long cell = cells[at];
        return PackedCell.probabilityOf(cell, id) - PackedCell.probabilityOf(cell, other);
    }

    @Override
    public int classesToTry() {
        return 0;
    }
}
