package dev.saccade.engine.internal.refine;

import java.util.Arrays;

/**
 * Weighs each cluster by how rare its class is in the three by three tiles around it. A Potts model shrinks small and
 * thin objects, because their surroundings outvote them. With these weights every class near an edge has about the same
 * say, so colour decides and not area. A workspace for one thread.
 */
final class ClassBalance {
    /**
     * Added to a class's share of the area, so that a speck of a few cells does not count as much as a whole object.
     */
    private static final float MIN_SHARE = 0.07f;

    /** All zero between calls. */
    private final int[] areaOfClass = new int[256];
    /** Each tile has a run of entries, one for each of its classes. */
    private int[] firstEntry = new int[0];

    private int[] labels = new int[0];
    private int[] areas = new int[0];

    /** Overwrites {@code weights} with each cluster's area over its class's share of the area nearby. */
    void weigh(Clusters clusters, Band band, float[] weights) {
        sumByTile(clusters, band.columns() * band.rows());
        for (int row = 0, tile = 0; row < band.rows(); row++) {
            for (int column = 0; column < band.columns(); column++, tile++) {
                if (clusters.firstOf(tile) == clusters.firstOf(tile + 1)) {
                    continue;
                }
                float total = addNearby(band, column, row, 1);
                for (int a = clusters.firstOf(tile); a < clusters.firstOf(tile + 1); a++) {
                    weights[a] = clusters.area(a) * total / (areaOfClass[clusters.label(a)] + MIN_SHARE * total);
                }
                addNearby(band, column, row, -1);
            }
        }
    }

    private void sumByTile(Clusters clusters, int tiles) {
        if (firstEntry.length <= tiles) {
            firstEntry = new int[tiles + 1];
        }
        if (labels.length <= clusters.count()) {
            labels = Arrays.copyOf(labels, 2 * clusters.count() + 1);
            areas = new int[labels.length];
        }
        int entries = 0;
        for (int tile = 0; tile < tiles; tile++) {
            firstEntry[tile] = entries;
            for (int a = clusters.firstOf(tile); a < clusters.firstOf(tile + 1); a++) {
                int label = clusters.label(a);
                labels[entries] = label;
                entries += areaOfClass[label] == 0 ? 1 : 0;
                areaOfClass[label] += clusters.area(a);
            }
            for (int entry = firstEntry[tile]; entry < entries; entry++) {
                areas[entry] = areaOfClass[labels[entry]];
                areaOfClass[labels[entry]] = 0;
            }
        }
        firstEntry[tiles] = entries;
    }

    /** Adds the areas around a tile, times {@code sign}, to {@link #areaOfClass}, and returns their total. */
    private int addNearby(Band band, int column, int row, int sign) {
        int total = 0;
        for (int y = Math.max(0, row - 1); y <= Math.min(band.rows() - 1, row + 1); y++) {
            int end = firstEntry[band.endNear(column, y)];
            for (int entry = firstEntry[band.firstNear(column, y)]; entry < end; entry++) {
                areaOfClass[labels[entry]] += sign * areas[entry];
                total += areas[entry];
            }
        }
        return total;
    }
}
