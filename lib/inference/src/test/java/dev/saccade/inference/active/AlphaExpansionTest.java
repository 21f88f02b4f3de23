package dev.saccade.inference.active;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class AlphaExpansionTest {
    private static final int REGIONS = 7;

    @Property(tries = 200, seed = "2")
    void noExpansionImprovesTheResultAndItIsNearTheOptimum(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 4) int labelCount) {
        Random random = new Random(seed);
        RegionGraph graph = new RegionGraph(REGIONS);
        float[][] costs = new float[labelCount][REGIONS];
        for (int region = 0; region < REGIONS; region++) {
            for (float[] plane : costs) {
                plane[region] = 3 * random.nextFloat();
            }
            for (int other = 0; other < region; other++) {
                if (random.nextBoolean()) {
                    graph.join(region, other, random.nextFloat());
                }
            }
        }
        int[] labels = random.ints(REGIONS, 0, labelCount).toArray();

        assertThat(new AlphaExpansion(graph).minimise(costs, labelCount, 1, labels, 20))
                .isTrue();

        double energy = energy(graph, costs, region -> labels[region]);
        for (int move = 0; move < labelCount << REGIONS; move++) {
            int chosen = move;
            assertThat(energy(graph, costs, region -> (chosen >> region & 1) == 1 ? chosen >> REGIONS : labels[region]))
                    .isGreaterThan(energy - 1e-3);
        }
        double optimum = IntStream.range(0, (int) Math.pow(labelCount, REGIONS))
                .mapToDouble(code ->
                        energy(graph, costs, region -> code / (int) Math.pow(labelCount, region) % labelCount))
                .min()
                .orElseThrow();
        assertThat(energy).isLessThan((labelCount == 2 ? 1 : 2) * optimum + 2e-3);
    }

    private static double energy(RegionGraph graph, float[][] costs, IntUnaryOperator labelOf) {
        double energy = 0;
        for (int region = 0; region < REGIONS; region++) {
            int label = labelOf.applyAsInt(region);
            energy += costs[label][region];
            for (int edge = graph.firstEdge(region); edge < graph.endEdge(region); edge++) {
                energy += label != labelOf.applyAsInt(graph.neighbour(edge)) ? graph.weight(edge) / 2.0 : 0;
            }
        }
        return energy;
    }
}
