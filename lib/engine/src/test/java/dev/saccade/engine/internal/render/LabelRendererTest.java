package dev.saccade.engine.internal.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.CellPlanes;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.image.AxisInterpolation;
import dev.saccade.engine.internal.image.LabelRuns;
import dev.saccade.engine.internal.motion.ChangedTiles;
import dev.saccade.engine.model.Scores;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LabelRendererTest {
    private static ScoreGrid gridOf(Size grid, long[] cells) {
        CellPlanes planes = new CellPlanes(cells.length);
        for (int at = 0; at < cells.length; at++) {
            planes.set(at, cells[at]);
        }
        return new CellScoreGrid(grid, planes);
    }

    @Property(tries = 100, seed = "3")
    void redrawingWhatChangedGivesTheSameAsDrawingAfresh(@ForAll long seed) {
        Random random = new Random(seed);
        Size grid = new Size(1 + random.nextInt(20), 1 + random.nextInt(9));
        Size size = new Size(1 + random.nextInt(70), 1 + random.nextInt(40));
        long[] cells = new long[grid.area()];
        Arrays.fill(cells, PackedCell.entry(200, PackedCell.CERTAIN, 0));
        LabelRenderer shared = new LabelRenderer(grid, size);
        Optional<LabelRuns> last = Optional.empty();
        for (int frame = 0; frame < 12; frame++) {
            List<Box> observed = new ArrayList<>();
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                int label = random.nextInt(3);
                int at = random.nextInt(cells.length);
                cells[at] = PackedCell.of(label, 1, label + 1, random.nextFloat(), 200, 0);
                observed.add(new Box(at % grid.width(), at / grid.width(), 1, 1));
            }
            // Another camera's frame comes between.
            shared.draw(gridOf(grid, new long[grid.area()]), Optional.empty(), ChangedTiles.all(grid), List.of());
            ScoreGrid scores = gridOf(grid, cells);
            last = Optional.of(shared.draw(scores, last, new ChangedTiles(grid), observed));
            assertThat(last.get().toPixels())
                    .isEqualTo(new LabelUpsampler(grid, size).draw(scores).toPixels());
        }
    }

    @Property(tries = 60, seed = "5")
    void aBoundaryLiesWhereTheInterpolatedProbabilitiesCross(@ForAll long seed) {
        Random random = new Random(seed);
        Size grid = new Size(1 + random.nextInt(20), 1 + random.nextInt(9));
        // Doubling has weights that are exact as floats, so even ties must fall alike.
        Size size = new Size(2 * grid.width(), 2 * grid.height());
        long[] cells = new long[grid.area()];
        float[] planes = new float[2 * grid.area()];
        for (int at = 0; at < cells.length; at++) {
            int label = random.nextInt(2);
            cells[at] = PackedCell.of(label, 1, 1 - label, random.nextFloat(), 0, 0);
            planes[label * cells.length + at] = PackedCell.probability(cells[at], 0);
            planes[(1 - label) * cells.length + at] = PackedCell.probability(cells[at], 1);
        }
        ScoreGrid asPlanes = ScoreGrid.of(new Scores(Scores.Kind.LOGITS, grid, 2, planes));
        assertThat(new LabelUpsampler(grid, size).draw(gridOf(grid, cells)).toPixels())
                .isEqualTo(new LabelUpsampler(grid, size).draw(asPlanes).toPixels());
    }

    @Property(tries = 200, seed = "7")
    void theRunsHoldWhatDecidingEachPixelOnItsOwnGives(@ForAll long seed) {
        Random random = new Random(seed);
        Size grid = new Size(1 + random.nextInt(20), 1 + random.nextInt(9));
        Size size = new Size(1 + random.nextInt(300), 1 + random.nextInt(70));
        long[] cells = new long[grid.area()];
        for (int at = 0; at < cells.length; at++) {
            int label = 255 * random.nextInt(2);
            cells[at] = PackedCell.of(label, 1, 255 - label, random.nextInt(3) * random.nextFloat(0.5f), 0, 0);
        }
        ScoreGrid scores = gridOf(grid, cells);
        AxisInterpolation columns = new AxisInterpolation(grid.width(), size.width());
        AxisInterpolation rows = new AxisInterpolation(grid.height(), size.height());
        byte[] expected = new byte[size.area()];
        for (int at = 0; at < expected.length; at++) {
            int x = at % size.width();
            int y = at / size.width();
            int own = PackedCell.label(cells[rows.before(y) * grid.width() + columns.before(x)], 0);
            float[] leads = new float[2];
            for (int side = 0; side < 2; side++) {
                int column = side == 0 ? columns.before(x) : columns.after(x);
                float upper = scores.lead(rows.before(y) * grid.width() + column, own, 255 - own);
                float lower = scores.lead(rows.after(y) * grid.width() + column, own, 255 - own);
                leads[side] = upper + rows.weight(y) * (lower - upper);
            }
            expected[at] = (byte) (leads[0] + columns.weight(x) * (leads[1] - leads[0]) < 0 ? 255 - own : own);
        }

        assertThat(new LabelUpsampler(grid, size).draw(scores).toPixels()).isEqualTo(expected);
    }
}
