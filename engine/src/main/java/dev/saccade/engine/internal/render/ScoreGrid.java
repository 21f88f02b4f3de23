package dev.saccade.engine.internal.render;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.model.Scores;

/** Class scores on a grid, as {@link LabelUpsampler} reads them. Cells are numbered row by row. */
public interface ScoreGrid {
    /** The size of the grid. */
    Size size();

    /** A cell's best class. */
    int best(int at);

    /** A class's score in a cell. */
    float score(int at, int id);

    /**
     * Between cells, the upsampler always tries each cell's best class. It also tries every class with an id below
     * this, since one that is second in all four cells can still win in the middle.
     */
    int classesToTry();

    /** The engine's own probabilities. Their grid is fine enough that only each cell's best class is tried. */
    static ScoreGrid of(ProbabilityMap map) {
        long[] cells = map.cells();
        return new ScoreGrid() {
            @Override
            public Size size() {
                return map.size();
            }

            @Override
            public int best(int at) {
                return PackedCell.label(cells[at], 0);
            }

            @Override
            public float score(int at, int id) {
                return PackedCell.probabilityOf(cells[at], id);
            }

            @Override
            public int classesToTry() {
                return 0;
            }
        };
    }

    /** A network's raw output, for its exact upsampled argmax. */
    static ScoreGrid of(Scores scores) {
        return new NetworkScoreGrid(scores);
    }
}
