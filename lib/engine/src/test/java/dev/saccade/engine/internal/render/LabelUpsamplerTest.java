package dev.saccade.engine.internal.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.model.Scores;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LabelUpsamplerTest {
    @Property(tries = 60, seed = "10")
    void everyPixelTakesAClassWithTheHighestInterpolatedScore(@ForAll long seed) {
        Random random = new Random(seed);
        Size grid = new Size(1 + random.nextInt(9), 1 + random.nextInt(9));
        Size size = new Size(1 + random.nextInt(40), 1 + random.nextInt(40));
        float[] values = new float[5 * grid.area()];
        for (int at = 0; at < values.length; at++) {
            values[at] = random.nextFloat(-20, 0) + (at < grid.area() ? 8 : 0);
        }
        byte[] mask = new byte[size.area()];
        new LabelUpsampler(grid, size)
                .draw(ScoreGrid.of(new Scores(Scores.Kind.LOGITS, grid, 5, values)))
                .fill(mask);

        AxisInterpolation columns = new AxisInterpolation(grid.width(), size.width());
        AxisInterpolation rows = new AxisInterpolation(grid.height(), size.height());
        for (int at = 0; at < mask.length; at++) {
            int x = at % size.width();
            int y = at / size.width();
            double[] scores = new double[5];
            for (int corner = 0; corner < 4; corner++) {
                int cell = (corner < 2 ? rows.before(y) : rows.after(y)) * grid.width()
                        + (corner % 2 == 0 ? columns.before(x) : columns.after(x));
                for (int label = 0; label < scores.length; label++) {
                    scores[label] += values[label * grid.area() + cell]
                            * (corner < 2 ? 1 - rows.weight(y) : rows.weight(y))
                            * (corner % 2 == 0 ? 1 - columns.weight(x) : columns.weight(x));
                }
            }
            assertThat(scores[mask[at]])
                    .isGreaterThan(Arrays.stream(scores).max().orElseThrow() - 0.01);
        }
    }
}
