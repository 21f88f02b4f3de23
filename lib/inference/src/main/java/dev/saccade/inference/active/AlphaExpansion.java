package dev.saccade.inference.active;

import java.util.Arrays;

/**
 * Alpha-expansion (Boykov, Veksler and Zabih, 2001) for Potts edges. A region enters a move's graph only if its
 * edges could pay for the change, which leaves most moves with a few nodes or none.
 */
final class AlphaExpansion {
    /** A move must gain more than rounding error, or two labellings of equal energy could alternate. */
    private static final float LEAST_GAIN = 1e-4f;

    private final RegionGraph graph;
    private final MaxFlow flow;
    private final int[] nodeOf;
    private final int[] regionOf;
    /** The highest cost at which each region could still gain from a new label. */
    private final float[] bearable;

    AlphaExpansion(RegionGraph graph) {
        this.graph = graph;
        flow = new MaxFlow(graph.size());
        nodeOf = new int[graph.size()];
        regionOf = new int[graph.size()];
        bearable = new float[graph.size()];
        Arrays.fill(nodeOf, -1);
    }

    /**
     * Improves a labelling in place, and says whether it converged within {@code mostSweeps} over the labels.
     *
     * @param costs by label, then region
     */
    boolean minimise(float[][] costs, int labelCount, float smoothness, int[] labels, int mostSweeps) {
        for (int region = 0; region < labels.length; region++) {
            bearable[region] = costs[labels[region]][region] + smoothness * graph.strength(region);
        }
        int idle = 0;
        for (int move = 0; move < mostSweeps * labelCount && idle < labelCount; move++) {
            idle = expand(move % labelCount, costs, smoothness, labels) ? 1 : idle + 1;
        }
        return idle == labelCount;
    }

    private boolean expand(int alpha, float[][] costs, float smoothness, int[] labels) {
        float[] cost = costs[alpha];
        int nodes = 0;
        for (int region = 0; region < labels.length; region++) {
            if (cost[region] < bearable[region] && labels[region] != alpha) {
                nodeOf[region] = nodes;
                regionOf[nodes++] = region;
            }
        }
        flow.clear(nodes);
        for (int node = 0; node < nodes; node++) {
            int region = regionOf[node];
            flow.addSinkCost(node, cost[region] - costs[labels[region]][region] + LEAST_GAIN);
            addEdges(node, alpha, smoothness, labels);
        }
        flow.solve();
        boolean changed = false;
        for (int node = 0; node < nodes; node++) {
            int region = regionOf[node];
            nodeOf[region] = -1;
            if (flow.onSinkSide(node)) {
                labels[region] = alpha;
                bearable[region] = cost[region] + smoothness * graph.strength(region);
                changed = true;
            }
        }
        return changed;
    }

    /** The sink's side takes alpha. */
    private void addEdges(int node, int alpha, float smoothness, int[] labels) {
        int region = regionOf[node];
        for (int edge = graph.firstEdge(region), end = graph.endEdge(region); edge < end; edge++) {
            int other = graph.neighbour(edge);
            float weight = smoothness * graph.weight(edge);
            boolean alike = labels[other] == labels[region];
            if (nodeOf[other] < 0) {
                flow.addSinkCost(node, labels[other] == alpha ? -weight : alike ? weight : 0);
            } else if (other > region) {
                // Unlike labels stop paying only if both take alpha.
                flow.addSinkCost(nodeOf[other], alike ? 0 : -weight);
                flow.addEdge(node, nodeOf[other], weight, alike ? weight : 0);
            }
        }
    }
}
