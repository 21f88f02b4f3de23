package dev.saccade.inference.active;

/** How much an answer at one region says about each other: {@code exp(-geodesic distance / reach)}. */
final class Influence {
    /** The length of an edge between equal colours, against the colour term's 1 at half weight. */
    private static final float STEP = 0.1f;
    /** How far an unknown unary leans to the nearest answer even when that is far off; a near one adds up to 1. */
    private static final float LEAST_LEAN = 0.1f;
    /** A known cost this far above its region's least counts as ruling the label out. */
    private static final float RULED_OUT = 3;

    private final float[][] between;
    private final float[] coverage;
    private final int[] nearest;

    /** Takes time and memory in the square of the regions, which suits a still image and not a stream. */
    Influence(RegionGraph graph, float reach) {
        float[] passed = new float[graph.size() * RegionGraph.MOST_NEIGHBOURS];
        for (int region = 0; region < graph.size(); region++) {
            for (int edge = graph.firstEdge(region); edge < graph.endEdge(region); edge++) {
                passed[edge] = (float) StrictMath.exp(-(STEP + Math.sqrt(1 / graph.weight(edge) - 1)) / reach);
            }
        }
        between = new float[graph.size()][graph.size()];
        coverage = new float[graph.size()];
        nearest = new int[graph.size()];
        NodeQueue queue = new NodeQueue(graph.size());
        for (int source = 0; source < graph.size(); source++) {
            float[] row = between[source];
            row[source] = 1;
            queue.add(source);
            while (!queue.isEmpty()) {
                int region = queue.remove();
                for (int edge = graph.firstEdge(region); edge < graph.endEdge(region); edge++) {
                    int other = graph.neighbour(edge);
                    if (row[region] * passed[edge] > row[other]) {
                        row[other] = row[region] * passed[edge];
                        queue.add(other);
                    }
                }
            }
        }
    }

    /** Notes a region's answer: it explains each region to which it is nearer than any earlier one. */
    void cover(int region) {
        for (int other = 0; other < coverage.length; other++) {
            if (between[region][other] > coverage[other]) {
                coverage[other] = between[region][other];
                nearest[other] = region;
            }
        }
    }

    /** Leans each unknown unary's mean towards the nearest known one, the more the nearer it is. */
    void spread(Unaries unaries) {
        float[][] means = unaries.means();
        for (int region = 0; region < coverage.length; region++) {
            int source = nearest[region];
            if (unaries.deviations()[region] > 0 && coverage[region] > 0 && unaries.deviations()[source] == 0) {
                float least = Float.MAX_VALUE;
                for (int label = 0; label < unaries.labelCount(); label++) {
                    least = Math.min(least, means[label][source]);
                }
                for (int label = 0; label < unaries.labelCount(); label++) {
                    means[label][region] =
                            (LEAST_LEAN + coverage[region]) * Math.min(1, (means[label][source] - least) / RULED_OUT);
                }
            }
        }
    }

    /** The expected change that an answer at a region would explain, beyond what is covered. */
    float gain(int region, float[] change) {
        float gain = 0;
        for (int other = 0; other < coverage.length; other++) {
            gain += change[other] * Math.max(0, between[region][other] - coverage[other]);
        }
        return gain;
    }
}
