package dev.saccade.inference.active;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class MaxFlowTest {
    private final MaxFlow flow = new MaxFlow(10);

    /** One workspace serves every try, so this also shows that nothing leaks from one graph to the next. */
    @Property(tries = 500, seed = "1")
    void flowAndCutEqualTheCheapestOfAllCuts(@ForAll long seed) {
        Random random = new Random(seed);
        int nodes = 1 + random.nextInt(10);
        float[] sinkCosts = new float[nodes];
        float[][] capacities = new float[nodes][nodes];
        flow.clear(nodes);
        for (int from = 0; from < nodes; from++) {
            // Quarters add up exactly, and make ties common.
            sinkCosts[from] = random.nextInt(3) == 0 ? 0 : (random.nextInt(41) - 20) / 4f;
            flow.addSinkCost(from, sinkCosts[from]);
            for (int to = 0; to < from; to++) {
                if (random.nextBoolean()) {
                    capacities[from][to] = random.nextInt(9) / 4f;
                    capacities[to][from] = random.nextInt(9) / 4f;
                    flow.addEdge(from, to, capacities[from][to], capacities[to][from]);
                }
            }
        }
        double least = IntStream.range(0, 1 << nodes)
                .mapToDouble(side -> cut(side, sinkCosts, capacities))
                .min()
                .orElseThrow();

        assertThat(flow.solve()).isEqualTo(least);
        assertThat(cut(
                        IntStream.range(0, nodes)
                                .filter(flow::onSinkSide)
                                .map(node -> 1 << node)
                                .sum(),
                        sinkCosts,
                        capacities))
                .isEqualTo(least);
    }

    private static double cut(int sinkSide, float[] sinkCosts, float[][] capacities) {
        double cost = 0;
        for (int from = 0; from < sinkCosts.length; from++) {
            boolean sink = (sinkSide >> from & 1) == 1;
            cost += Math.max(0, sink ? sinkCosts[from] : -sinkCosts[from]);
            for (int to = 0; to < sinkCosts.length; to++) {
                cost += !sink && (sinkSide >> to & 1) == 1 ? capacities[from][to] : 0;
            }
        }
        return cost;
    }
}
