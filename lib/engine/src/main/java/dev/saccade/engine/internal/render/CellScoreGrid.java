package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.PackedCell;

/**
 * The engine's own cells as a {@link ScoreGrid}. They are fine enough that only each one's best class is
 * tried.
 */
record CellScoreGrid(Size size, CellPlanes cells) implements ScoreGrid {
    @Override
    public void best(int first, int count, byte[] classes) {
        for (int at = first; at < first + count; at++) {
            classes[at] = (byte) cells.label(at);
        }
    }

    @Override
    public float score(int at, int id) {
        return PackedCell.probabilityOf(cells.get(at), id);
    }

    @Override
    public float lead(int at, int id, int other) {
        return PackedCell.probabilityOf(cells.get(at), id) - PackedCell.probabilityOf(cells.get(at), other);
    }

    @Override
    public int classesToTry() {
        return 0;
    }
}
