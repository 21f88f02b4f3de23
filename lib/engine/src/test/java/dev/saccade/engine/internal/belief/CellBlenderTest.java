package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CellBlenderTest {
    /** Only three classes, so that a blend has room for all of them. */
    private static final int[] CLASSES = {0, 7, 255};
    /** Two probabilities of up to 3 may be dropped, and each of the three is rounded. */
    private static final double TOLERANCE = 8;

    private static long cell(Random random) {
        int first = random.nextInt(3);
        int step = 1 + random.nextInt(2);
        float second = random.nextInt(4) == 0 ? 0 : random.nextFloat();
        float third = random.nextBoolean() ? 0 : second * random.nextFloat();
        return PackedCell.of(
                CLASSES[first], 1, CLASSES[(first + step) % 3], second, CLASSES[(first + 2 * step) % 3], third);
    }

    @Property(tries = 1000, seed = "2")
    void aBlendIsTheWeightedMeanOfEachClassInRankOrder(@ForAll long seed) {
        Random random = new Random(seed);
        long from = cell(random);
        long to = cell(random);
        int weight = random.nextInt(CellBlender.UNIT + 1);
        long blend = new CellBlender().blend(from, to, weight);
        int total = 0;
        for (int label : CLASSES) {
            double expected = (PackedCell.probabilityOf(from, label) * (CellBlender.UNIT - weight)
                            + PackedCell.probabilityOf(to, label) * weight)
                    / (double) CellBlender.UNIT;
            assertThat((double) PackedCell.probabilityOf(blend, label)).isCloseTo(expected, within(TOLERANCE));
            total += PackedCell.probabilityOf(blend, label);
        }
        assertThat(total).isEqualTo(PackedCell.CERTAIN);
        // The first takes the others' rounding errors.
        assertThat(PackedCell.probability(blend, 0) + 1).isGreaterThanOrEqualTo(PackedCell.probability(blend, 1));
        assertThat(PackedCell.probability(blend, 1)).isGreaterThanOrEqualTo(PackedCell.probability(blend, 2));
    }

    @Test
    void theQuickBlendKeepsTheLikeliestTwoOfBothCellsBestTwo() {
        SplittableRandom random = new SplittableRandom(3);
        for (int trial = 0; trial < 5000; trial++) {
            long[] cells = new long[2];
            for (int i = 0; i < 2; i++) {
                int first = random.nextInt(4);
                float second = random.nextInt(3) == 0 ? 0 : random.nextFloat();
                cells[i] =
                        PackedCell.of(first, 1, (first + 1) % 4, second, (first + 2) % 4, second * random.nextFloat());
            }
            int weight = random.nextInt(CellBlender.UNIT + 1);
            List<Long> entries = IntStream.range(0, 4)
                    .filter(i -> PackedCell.probability(cells[i / 2], i % 2) > 0)
                    .map(i -> PackedCell.label(cells[i / 2], i % 2))
                    .distinct()
                    .mapToObj(label -> PackedCell.entry(
                            label,
                            (PackedCell.probabilityOf(cells[0], label) * (CellBlender.UNIT - weight)
                                            + PackedCell.probabilityOf(cells[1], label) * weight)
                                    / CellBlender.UNIT,
                            0))
                    .sorted(Comparator.reverseOrder())
                    .toList();
            assertThat(CellBlender.blendBestTwo(cells[0], cells[1], weight))
                    .isEqualTo(entries.get(0) | (entries.size() > 1 ? entries.get(1) << 16 : 0));
        }
    }
}
