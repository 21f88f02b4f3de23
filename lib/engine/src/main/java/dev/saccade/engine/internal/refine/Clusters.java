package dev.saccade.engine.internal.refine;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.belief.PackedCell;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Pools the band's cells into the nodes of a CRF. A cluster is the cells of one tile that have the same classes and
 * fall in one bin of colour. A <em>free</em> cluster holds uncertain cells, and chooses between their first two
 * classes. A
 * <em>fixed</em> one holds a sample of the other cells, and keeps its class. Clusters are numbered tile by tile. A
 * workspace for one thread.
 */
final class Clusters {
    /** Bounds a cluster's size, so that each of its sums fits 16 bits. */
    static final int MAX_TILE_SIDE = 15;
    /** Bounds the work on a tile of many colours or classes, whose remaining cells are left as they are. */
    private static final int MAX_FREE_PER_TILE = 28;

    /** Likewise for small tiles, which have at most one free cluster for this many cells. */
    private static final int MIN_CELLS_PER_FREE = 3;
    /** A cell is uncertain if its second class is within this factor of its first. Surer cells hardly ever change. */
    private static final int UNCERTAIN_RATIO = 5;
    /** One in this many fixed cells is sampled, along each axis; a power of 2. More samples gained nothing. */
    private static final int SAMPLE_STEP = 4;
    /** A bin is 32 levels of luma by 16 of each chroma. Finer bins took longer and gained no more. */
    private static final int LUMA_BIN_BITS = 5;

    private static final int CHROMA_BIN_BITS = 4;
    private static final int HASH_BITS = 10;
    private static final int NONE = -1;

    /** The latest cluster for each hash of a key. A collision only splits a cluster in two. */
    private final int[] clusterOfHash = new int[1 << HASH_BITS];

    private int[] firstOfTile = new int[0];
    /** From the high bits down: rival, class and colour bin. */
    private int[] keys = new int[0];
    /** Sums over a cluster's cells, 16 bits each from the high bits down: 1, red chroma, blue chroma and luma. */
    private long[] colourSums = new long[0];
    /** Likewise: the first class's log odds in 32 bits, then row and column within the tile. */
    private long[] placeSums = new long[0];

    private int count;

    private int[] freeCells = new int[0];
    private int[] clusterOfFreeCell = new int[0];
    private int freeCellCount;

    /**
     * Pools the cells of a band, and returns false if time ran out first.
     *
     * @param bgr the colour of each cell
     */
    boolean pool(long[] cells, byte[] bgr, Size size, Band band, BooleanSupplier hasTime) {
        int tiles = band.columns() * band.rows();
        if (firstOfTile.length <= tiles) {
            firstOfTile = new int[tiles + 1];
        }
        Arrays.fill(clusterOfHash, NONE);
        count = 0;
        freeCellCount = 0;
        int side = band.side();
        int maxFree = Math.min(MAX_FREE_PER_TILE, side * side / MIN_CELLS_PER_FREE);
        for (int row = 0, tile = 0; row < band.rows(); row++) {
            if (!hasTime.getAsBoolean()) {
                return false;
            }
            int top = row * side;
            int height = Math.min(side, size.height() - top);
            for (int column = 0; column < band.columns(); column++, tile++) {
                firstOfTile[tile] = count;
                int left = column * side;
                int width = Math.min(side, size.width() - left);
                Band.Role role = band.role(tile);
                reserve(width * height);
                if (role == Band.Role.EDGE) {
                    poolFree(cells, bgr, size.width(), top * size.width() + left, width, height, maxFree);
                }
                if (role != Band.Role.OUTSIDE) {
                    poolFixed(cells, bgr, size.width(), left, top, width, height, role);
                }
            }
        }
        firstOfTile[tiles] = count;
        return true;
    }

    private void poolFree(long[] cells, byte[] bgr, int pitch, int origin, int width, int height, int maxFree) {
        int first = count;
        int end = listUncertain(cells, pitch, origin, width, height);
        for (int i = freeCellCount; i < end; i++) {
            int place = freeCells[i];
            int at = origin + (place >> 16) * pitch + (place & 0xFFFF);
            long cell = cells[at];
            long colour = colour(bgr, at);
            int key = key(PackedCell.label(cell, 0), PackedCell.label(cell, 1), colour);
            int cluster = clusterOf(key, first, first + maxFree);
            if (cluster != NONE) {
                colourSums[cluster] += colour;
                placeSums[cluster] += (long) -LogOdds.of(cell) << 32 | place;
                freeCells[freeCellCount] = at;
                clusterOfFreeCell[freeCellCount++] = cluster;
            }
        }
    }

    /** The samples lie on one grid across all tiles, so that each stands for the same area. */
    private void poolFixed(
            long[] cells, byte[] bgr, int pitch, int left, int top, int width, int height, Band.Role role) {
        int first = count;
        for (int y = (1 - top) & (SAMPLE_STEP - 1); y < height; y += SAMPLE_STEP) {
            for (int x = (1 - left) & (SAMPLE_STEP - 1); x < width; x += SAMPLE_STEP) {
                int at = (top + y) * pitch + left + x;
                if (cells[at] != 0 && (role == Band.Role.CONTEXT || uncertain(cells[at]) == 0)) {
                    int label = PackedCell.label(cells[at], 0);
                    long colour = colour(bgr, at);
                    int cluster = clusterOf(key(label, label, colour), first, Integer.MAX_VALUE);
                    colourSums[cluster] += colour;
                    placeSums[cluster] += y << 16 | x;
                }
            }
        }
    }

    private void reserve(int cells) {
        if (keys.length < count + cells) {
            keys = Arrays.copyOf(keys, 2 * (count + cells));
            colourSums = Arrays.copyOf(colourSums, keys.length);
            placeSums = Arrays.copyOf(placeSums, keys.length);
        }
        if (freeCells.length < freeCellCount + cells) {
            freeCells = Arrays.copyOf(freeCells, 2 * (freeCellCount + cells));
            clusterOfFreeCell = Arrays.copyOf(clusterOfFreeCell, freeCells.length);
        }
    }

    /** Lists a tile's uncertain cells after the free cells, as {@code y << 16 | x}, and returns the list's end. */
    private int listUncertain(long[] cells, int pitch, int origin, int width, int height) {
        int end = freeCellCount;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                freeCells[end] = y << 16 | x;
                end += uncertain(cells[origin + y * pitch + x]);
            }
        }
        return end;
    }

    /** 1 or 0, since a branch on it would often be mispredicted. */
    private static int uncertain(long cell) {
        return (PackedCell.probability(cell, 0) - UNCERTAIN_RATIO * PackedCell.probability(cell, 1)) >>> 31;
    }

    /** What one cell adds to {@link #colourSums}. */
    private static long colour(byte[] bgr, int at) {
        long blue = bgr[3 * at] & 255;
        long green = bgr[3 * at + 1] & 255;
        long red = bgr[3 * at + 2] & 255;
        long luma = (blue + 2 * green + red) >> 2;
        long blueChroma = (blue - green + 256) >> 1;
        long redChroma = (red - green + 256) >> 1;
        return 1L << 48 | redChroma << 32 | blueChroma << 16 | luma;
    }

    private static int key(int label, int rival, long colour) {
        // Chroma is rounded, so that grey lies in the middle of a bin and noise does not split it.
        int half = 1 << (CHROMA_BIN_BITS - 1);
        int lumaBin = channel(colour, 0) >> LUMA_BIN_BITS;
        int blueBin = (channel(colour, 1) + half) >> CHROMA_BIN_BITS;
        int redBin = (channel(colour, 2) + half) >> CHROMA_BIN_BITS;
        return rival << 24 | label << 16 | lumaBin << 10 | blueBin << 5 | redBin;
    }

    private static int channel(long packed, int index) {
        return (int) (packed >>> (16 * index)) & 0xFFFF;
    }

    /** The cluster from {@code first} on that has this key; else a new one, or NONE if {@code limit} is reached. */
    private int clusterOf(int key, int first, int limit) {
        int hash = (key * 0x9E3779B1) >>> (32 - HASH_BITS);
        int cluster = clusterOfHash[hash];
        if (cluster >= first && keys[cluster] == key) {
            return cluster;
        }
        if (count == limit) {
            return NONE;
        }
        clusterOfHash[hash] = count;
        keys[count] = key;
        colourSums[count] = 0;
        placeSums[count] = 0;
        return count++;
    }

    int count() {
        return count;
    }

    /** A tile's first cluster; for the tile past the last, the number of clusters. */
    int firstOf(int tile) {
        return firstOfTile[tile];
    }

    /** The best class of a cluster's cells. */
    int label(int cluster) {
        return (keys[cluster] >> 16) & 255;
    }

    /** The second class of a free cluster's cells; a fixed cluster's own class. */
    int rival(int cluster) {
        return keys[cluster] >>> 24;
    }

    boolean isFree(int cluster) {
        return label(cluster) != rival(cluster);
    }

    /** The number of cells that were added to a cluster. */
    private int samples(int cluster) {
        return channel(colourSums[cluster], 3);
    }

    /** The number of cells that a cluster stands for. */
    int area(int cluster) {
        return samples(cluster) * (isFree(cluster) ? 1 : SAMPLE_STEP * SAMPLE_STEP);
    }

    /** A cluster's mean luma (0), blue chroma (1) or red chroma (2), from 0 to 255. */
    float meanColour(int cluster, int index) {
        return (float) channel(colourSums[cluster], index) / samples(cluster);
    }

    /** A cluster's mean column (0) or row (1) within its tile. */
    float meanPosition(int cluster, int axis) {
        return (float) channel(placeSums[cluster], axis) / samples(cluster);
    }

    /** The mean log odds of a free cluster's class against its rival. */
    float logOdds(int cluster) {
        return (float) (int) (placeSums[cluster] >> 32) / (LogOdds.UNIT * samples(cluster));
    }

    int freeCellCount() {
        return freeCellCount;
    }

    /** The index in the observation of the {@code i}th cell that belongs to a free cluster. */
    int freeCell(int i) {
        return freeCells[i];
    }

    int clusterOfFreeCell(int i) {
        return clusterOfFreeCell[i];
    }
}
