package dev.saccade.inference.active;

import java.util.Arrays;

/** Regions and the Potts edges between them. A workspace: {@link #clear}, then {@link #join}. */
public final class RegionGraph {
    /** A superpixel has about six neighbours. Joins past this many, which only shreds have, are dropped. */
    static final int MOST_NEIGHBOURS = 24;

    private final int[] degree;
    private final int[] neighbours;
    private final float[] weights;
    private final float[] strength;
    private final float[] areas;

    /** Makes a graph of regions with unit area and no edges. */
    public RegionGraph(int regions) {
        degree = new int[regions];
        neighbours = new int[regions * MOST_NEIGHBOURS];
        weights = new float[regions * MOST_NEIGHBOURS];
        strength = new float[regions];
        areas = new float[regions];
        Arrays.fill(areas, 1);
    }

    /** Removes every edge. */
    public void clear() {
        Arrays.fill(degree, 0);
        Arrays.fill(strength, 0);
    }

    /** Whether two regions have an edge. */
    public boolean joined(int one, int other) {
        for (int edge = firstEdge(one); edge < endEdge(one); edge++) {
            if (neighbours[edge] == other) {
                return true;
            }
        }
        return false;
    }

    /** Adds an edge that costs {@code weight}, from 0 to 1, when the two labels differ. */
    public void join(int one, int other, float weight) {
        if (degree[one] < MOST_NEIGHBOURS && degree[other] < MOST_NEIGHBOURS) {
            append(one, other, weight);
            append(other, one, weight);
        }
    }

    private void append(int region, int neighbour, float weight) {
        neighbours[endEdge(region)] = neighbour;
        weights[endEdge(region)] = weight;
        strength[region] += weight;
        degree[region]++;
    }

    /** The number of regions. */
    public int size() {
        return degree.length;
    }

    /** A region's area, where the mean is 1. */
    public float area(int region) {
        return areas[region];
    }

    void setArea(int region, float area) {
        areas[region] = area;
    }

    int firstEdge(int region) {
        return region * MOST_NEIGHBOURS;
    }

    int endEdge(int region) {
        return region * MOST_NEIGHBOURS + degree[region];
    }

    int neighbour(int edge) {
        return neighbours[edge];
    }

    float weight(int edge) {
        return weights[edge];
    }

    /** The sum of a region's edge weights. */
    float strength(int region) {
        return strength[region];
    }
}
