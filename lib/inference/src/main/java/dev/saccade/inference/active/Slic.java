package dev.saccade.inference.active;

import java.util.Arrays;

/**
 * SLIC superpixels (Achanta and others, 2012) and their graph.
 *
 * <p>Departures, all for speed on video: colour is 8-bit Lab, as three planes; centres carry over
 * from the last frame, so one round is enough; each centre stays near its place on the grid, so a pixel need only
 * try four; and a region's stray pixels are not merged away.
 */
public final class Slic {
    /** A centre's values: column, row and three colours. */
    public static final int CENTRE_SIZE = 5;
    /** The colour difference that weighs as much as one grid step. SLIC's usual 10 in Lab is about this in bytes. */
    private static final float COMPACTNESS = 14;
    /** The difference of two regions' mean colours at which their edge has half its weight. */
    private static final float CONTRAST = 20;

    /** In 8-bit Lab, lightness is stretched by 2.55 and the other two planes are not; this evens their squares out. */
    private static final int CHROMA = 6;

    private final int width;
    private final int height;
    private final int columns;
    private final int rows;
    private final int[] regionOf;
    private final int[] sums;
    private final int[] sizes;
    private final RegionGraph graph;

    /** Prepares to cut images of one size into about this many regions. */
    public Slic(int width, int height, int regions) {
        this.width = width;
        this.height = height;
        double step = Math.max(2, Math.sqrt((double) width * height / regions));
        columns = (int) Math.max(1, Math.round(width / step));
        rows = (int) Math.max(1, Math.round(height / step));
        regionOf = new int[width * height];
        sizes = new int[columns * rows];
        sums = new int[sizes.length * CENTRE_SIZE];
        graph = new RegionGraph(sizes.length);
    }

    /** Returns new centres, on the grid. */
    public short[] seed(byte[][] planes) {
        short[] centres = new short[sums.length];
        for (int region = 0; region < sizes.length; region++) {
            reseed(centres, region, planes);
        }
        return centres;
    }

    private void reseed(short[] centres, int region, byte[][] planes) {
        int x = home(region % columns, columns, width);
        int y = home(region / columns, rows, height);
        centres[region * CENTRE_SIZE] = (short) x;
        centres[region * CENTRE_SIZE + 1] = (short) y;
        for (int channel = 0; channel < 3; channel++) {
            centres[region * CENTRE_SIZE + 2 + channel] = (short) (planes[channel][y * width + x] & 255);
        }
    }

    private static int home(int index, int count, int length) {
        return (2 * index + 1) * length / (2 * count);
    }

    /** Runs some rounds, moving the centres, and rebuilds the regions and their graph. */
    public void segment(byte[][] planes, short[] centres, int rounds) {
        for (int round = 0; round < rounds; round++) {
            Arrays.fill(sums, 0);
            Arrays.fill(sizes, 0);
            for (int row = -1; row < rows; row++) {
                for (int column = -1; column < columns; column++) {
                    assignBlock(planes, centres, column, row);
                }
            }
            moveCentres(planes, centres);
        }
        connect(centres);
    }

    /** Gives each pixel that lies between four grid points to the nearest of their centres. */
    private void assignBlock(byte[][] planes, short[] centres, int column, int row) {
        int left = column < 0 ? 0 : home(column, columns, width);
        int right = column + 1 == columns ? width : home(column + 1, columns, width);
        int top = row < 0 ? 0 : home(row, rows, height);
        int bottom = row + 1 == rows ? height : home(row + 1, rows, height);
        int first = Math.max(0, row) * columns + Math.max(0, column);
        int across = column < 0 || column + 1 == columns ? 0 : 1;
        int down = row < 0 || row + 1 == rows ? 0 : columns;
        int spatial = Math.max(1, Math.round(16 * COMPACTNESS * COMPACTNESS * sizes.length / regionOf.length));
        for (int y = top; y < bottom; y++) {
            for (int x = left, at = y * width + left; x < right; x++, at++) {
                int one = planes[0][at] & 255;
                int two = planes[1][at] & 255;
                int three = planes[2][at] & 255;
                // The corner rides in the distance's two low bits, so that min picks it without a branch.
                int corner = 3
                        & Math.min(
                                Math.min(
                                        distance(centres, first, spatial, x, y, one, two, three),
                                        distance(centres, first + across, spatial, x, y, one, two, three) + 1),
                                Math.min(
                                        distance(centres, first + down, spatial, x, y, one, two, three) + 2,
                                        distance(centres, first + down + across, spatial, x, y, one, two, three) + 3));
                int region = first + (corner & 1) * across + (corner >> 1) * down;
                regionOf[at] = region;
                sizes[region]++;
                sums[region * CENTRE_SIZE] += x;
                sums[region * CENTRE_SIZE + 1] += y;
                sums[region * CENTRE_SIZE + 2] += one;
                sums[region * CENTRE_SIZE + 3] += two;
                sums[region * CENTRE_SIZE + 4] += three;
            }
        }
    }

    private static int distance(short[] centres, int region, int spatial, int x, int y, int one, int two, int three) {
        int at = region * CENTRE_SIZE;
        int dx = x - centres[at];
        int dy = y - centres[at + 1];
        int d1 = one - centres[at + 2];
        int d2 = two - centres[at + 3];
        int d3 = three - centres[at + 4];
        return 4 * (spatial * (dx * dx + dy * dy) + 16 * (d1 * d1 + CHROMA * (d2 * d2 + d3 * d3)));
    }

    private void moveCentres(byte[][] planes, short[] centres) {
        for (int region = 0; region < sizes.length; region++) {
            int size = sizes[region];
            graph.setArea(region, (float) size * sizes.length / regionOf.length);
            if (size == 0) {
                reseed(centres, region, planes);
                continue;
            }
            for (int at = region * CENTRE_SIZE; at < (region + 1) * CENTRE_SIZE; at++) {
                centres[at] = (short) ((sums[at] + size / 2) / size);
            }
        }
    }

    /** Joins regions that touch, by a weight that falls with the difference of their mean colours. */
    private void connect(short[] centres) {
        graph.clear();
        // Superpixels are several pixels across, so every second line meets every border that matters.
        for (int y = 0; y < height; y += 2) {
            for (int at = y * width + 1; at < (y + 1) * width; at++) {
                touch(regionOf[at - 1], regionOf[at], centres);
            }
        }
        for (int y = 1; y < height; y++) {
            for (int at = y * width; at < (y + 1) * width; at += 2) {
                touch(regionOf[at - width], regionOf[at], centres);
            }
        }
    }

    private void touch(int one, int other, short[] centres) {
        if (one != other && !graph.joined(one, other)) {
            float squared = 0;
            for (int channel = 2; channel < CENTRE_SIZE; channel++) {
                int difference = centres[one * CENTRE_SIZE + channel] - centres[other * CENTRE_SIZE + channel];
                squared += (channel == 2 ? 1 : CHROMA) * difference * difference;
            }
            graph.join(one, other, 1 / (1 + squared / (CONTRAST * CONTRAST)));
        }
    }

    /** Each pixel's region, row by row. The next {@link #segment} overwrites it. */
    public int[] regionOf() {
        return regionOf;
    }

    /** The regions' graph. The next {@link #segment} overwrites it. */
    public RegionGraph graph() {
        return graph;
    }
}
