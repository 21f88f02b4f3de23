package dev.saccade.engine.internal.refine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.Belief;
import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.belief.ProbabilityMap;
import dev.saccade.engine.internal.belief.RegionLabels;
import dev.saccade.engine.model.Tuning;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The image is dark left of column 40 and bright from it on, but the labels change only at column 42. */
class ProxLpRefinerTest {
    private static final Size GRID = new Size(120, 60);
    private static final int ROW = 30 * 120;

    private final byte[][] lab = new byte[3][GRID.area()];
    private final long[] before = new long[GRID.area()];
    private final byte[] variance = new byte[GRID.area()];

    ProxLpRefinerTest() {
        for (int at = 0; at < GRID.area(); at++) {
            int x = at % 120;
            lab[0][at] = (byte) (x < 40 ? 50 : 200);
            before[at] = x == 40 || x == 41
                    ? PackedCell.of(1, 0.52f, 2, 0.48f, 0, 0)
                    : PackedCell.entry(x < 40 ? 1 : 2, PackedCell.CERTAIN, 0);
        }
    }

    private long[] refine(float weight, double effort, RegionLabels regions) {
        ProbabilityMap map = new ProbabilityMap(GRID, before.clone(), variance);
        return new ProxLpRefiner(GRID, weight)
                .refine(map, lab, regions, effort, () -> true)
                .map()
                .cells();
    }

    private long changedCells(long[] after) {
        return IntStream.range(0, after.length)
                .filter(at -> after[at] != before[at])
                .count();
    }

    @Test
    void anUncertainBoundaryMovesToTheImagesEdgeAndCertainCellsStay() {
        long[] after = refine(Tuning.DEFAULT.polish(), 1, RegionLabels.NONE);
        for (int at = 0; at < after.length; at++) {
            assertThat(PackedCell.label(after[at], 0)).isEqualTo(at % 120 < 40 ? 1 : 2);
        }
        assertThat(changedCells(after)).isEqualTo(2 * 60);
    }

    @Test
    void withNoWeightOnTheKernelTheLabelsStay() {
        assertThat(PackedCell.label(refine(0, 1, RegionLabels.NONE)[ROW + 40], 0))
                .isEqualTo(1);
    }

    @Test
    void lessEffortSolvesOnlyTheLeastCertainCells() {
        for (int row = 0; row < 60; row++) {
            before[row * 120 + 41] = PackedCell.of(1, 0.6f, 2, 0.4f, 0, 0);
        }
        long[] after = refine(Tuning.DEFAULT.polish(), 0.4, RegionLabels.NONE);
        assertThat(changedCells(after)).isEqualTo(60);
        assertThat(after[ROW + 41]).isEqualTo(before[ROW + 41]);
    }

    @Test
    void theRegionsLabelIsTheStartOnlyWhereEvidenceIsWeak() {
        assertThat(PackedCell.label(refine(0, 1, (x, y) -> 2)[ROW + 40], 0)).isEqualTo(1);
        Arrays.fill(variance, (byte) Belief.MAX_VARIANCE);
        assertThat(PackedCell.label(refine(0, 1, (x, y) -> 2)[ROW + 40], 0)).isEqualTo(2);
    }
}
