package dev.saccade.engine.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.belief.Cells;
import dev.saccade.engine.belief.Upsampler;
import dev.saccade.engine.image.Size;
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
        new ScoreReader().read(scores, GRID, mirrored, cells);
        byte[] expected = new byte[GRID.area()];
        new Upsampler(scores.size(), GRID).draw(scores.field(), expected);
        for (int at = 0; at < cells.length; at++) {
            long cell = cells[mirrored ? at - at % 48 + 47 - at % 48 : at];
            assertThat(Cells.share(cell, 0) + Cells.share(cell, 1) + Cells.share(cell, 2))
                    .isEqualTo(Cells.WHOLE);
            if (Cells.share(cell, 0) > Cells.share(cell, 1) + 2) {
                assertThat(Cells.label(cell, 0)).isEqualTo(expected[at]);
            }
        }
    }
}
