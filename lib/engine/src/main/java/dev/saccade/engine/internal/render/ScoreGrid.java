package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.model.Scores;

/** Class scores on a grid, as {@link LabelUpsampler} reads them. Cells are numbered row by row. */
public interface ScoreGrid {
    /** The size of the grid. */
    Size size();

    /** Overwrites the places of {@code count} cells from {@code first} in {@code classes} with their best class. */
    void best(int first, int count, byte[] classes);

    /** A class's score in a cell. */
    float score(int at, int id);

    /** How far one class's score is ahead of another's in a cell. */
    default float lead(int at, int id, int other) {
        return score(at, id) - score(at, other);
    }

    /**
     * Between cells, the upsampler always tries each cell's best class. It also tries every class with an id below
     * this, since one that is second in all four cells can still win in the middle.
     */
    int classesToTry();

    /** The engine's own probabilities. */
    static ScoreGrid of(ProbabilityMap map) {
        return new CellScoreGrid(map.size(), map.cells());
    }

    /** The same, as packed cells. */
    static ScoreGrid of(Size size, long[] cells) {
        return new PackedScoreGrid(size, cells);
    }

    /** A network's raw output, for its exact upsampled argmax. */
    static ScoreGrid of(Scores scores) {
        return new NetworkScoreGrid(scores);
    }
}
