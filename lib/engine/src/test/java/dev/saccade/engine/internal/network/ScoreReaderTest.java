package dev.saccade.engine.internal.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.render.LabelUpsampler;
import dev.saccade.engine.internal.render.ScoreGrid;
import dev.saccade.engine.model.Scores;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ScoreReaderTest {
    private static final Size GRID = new Size(48, 36);
    private static final int CLASSES = 7;

    /** Smooth logits, so that there are both sure stretches and edges. */
    private static Scores scores(Size size, long seed) {
        Random random = new Random(seed);
        float[] values = new float[CLASSES * size.area() + 5];
        for (int id = 0; id < CLASSES; id++) {
            double[] wave = random.doubles(3, -6, 6).toArray();
            for (int at = 0; at < size.area(); at++) {
                int row = at / size.width();
                values[id * size.area() + at] = (float) (20
                        * Math.sin(wave[0] * (at % size.width()) / size.width()
                                + wave[1] * row / size.height()
                                + wave[2]));
            }
        }
        return new Scores(Scores.Kind.LOGITS, size, CLASSES, values);
    }

    @Property(tries = 40, seed = "4")
    void eachCellLeadsWithTheBestInterpolatedScore(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 8) int quarters, @ForAll boolean mirrored) {
        Scores scores = scores(new Size(12 * quarters, 9 * quarters), seed);
        long[] cells = new long[GRID.area()];
        new ScoreReader(2).read(scores, GRID, mirrored, cells);
        byte[] expected = new byte[GRID.area()];
        new LabelUpsampler(scores.size(), GRID).draw(ScoreGrid.of(scores)).fill(expected);
        for (int at = 0; at < cells.length; at++) {
            long cell = cells[mirrored ? at - at % 48 + 47 - at % 48 : at];
            assertThat(PackedCell.probability(cell, 0)
                            + PackedCell.probability(cell, 1)
                            + PackedCell.probability(cell, 2))
                    .isEqualTo(PackedCell.CERTAIN);
            if (PackedCell.probability(cell, 0) > PackedCell.probability(cell, 1) + 2) {
                assertThat(PackedCell.label(cell, 0)).isEqualTo(expected[at]);
            }
        }
    }

    @Property(tries = 40, seed = "6")
    void infiniteAndNanScoresStillGiveCellsOfTheModelsClasses(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 8) int quarters, @ForAll boolean logits) {
        Random random = new Random(seed);
        float[] choices = {0, 1, Float.MAX_VALUE, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN};
        Size size = new Size(12 * quarters, 9 * quarters);
        int classes = 1 + random.nextInt(4);
        float[] values = new float[classes * size.area()];
        for (int at = 0; at < values.length; at++) {
            values[at] = choices[random.nextInt(choices.length)];
        }
        long[] cells = new long[GRID.area()];
        Scores.Kind kind = logits ? Scores.Kind.LOGITS : Scores.Kind.PROBABILITIES;
        new ScoreReader(2).read(new Scores(kind, size, classes, values), GRID, false, cells);
        for (long cell : cells) {
            int total = 0;
            for (int id = 0; id < classes; id++) {
                total += PackedCell.probabilityOf(cell, id);
            }
            assertThat(total).isEqualTo(PackedCell.CERTAIN);
        }
    }
}
