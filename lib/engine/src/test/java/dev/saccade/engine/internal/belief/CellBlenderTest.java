package dev.saccade.engine.internal.belief;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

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
}
