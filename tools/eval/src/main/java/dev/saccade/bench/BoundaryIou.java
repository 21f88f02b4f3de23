package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Boundary IoU (Cheng and others, "Boundary IoU: Improving Object-Centric Image Segmentation Evaluation", CVPR 2021):
 * the IoU of the two masks' bands, where a mask's band is its own pixels within {@link #WIDTH} of its contour.
 *
 * <p>As in the authors' code, distance is measured along the farther axis, and the image's border is a contour.
 * Departures: the width is fixed, where theirs is 2% of the diagonal, and each class's intersection and union are
 * summed over all frames, as they are for mIoU. Pixels whose truth is void count for nothing.
 */
final class BoundaryIou {
    /** In pixels. */
    static final int WIDTH = 3;

    private final long[] intersections = new long[256];
    private final long[] trueAreas = new long[256];
    private final long[] givenAreas = new long[256];

    /** Marks the pixels that are in the band of their own class. */
    static boolean[] band(byte[] labels, Size size) {
        int width = size.width();
        int side = 2 * WIDTH + 1;
        // A pixel is outside the band if the square around it has one label. Each square is tested at its bottom right
        // corner, by counting the rows above that corner that end in a long enough run of the same label.
        boolean[] band = new boolean[labels.length];
        Arrays.fill(band, true);
        int[] uniformRows = new int[width];
        for (int y = 0, at = 0; y < size.height(); y++) {
            int run = 0;
            for (int x = 0; x < width; x++, at++) {
                run = x > 0 && labels[at] == labels[at - 1] ? run + 1 : 1;
                if (run < side) {
                    uniformRows[x] = 0;
                } else {
                    uniformRows[x] = y > 0 && labels[at] == labels[at - width] ? uniformRows[x] + 1 : 1;
                    if (uniformRows[x] >= side) {
                        band[at - WIDTH * width - WIDTH] = false;
                    }
                }
            }
        }
        return band;
    }

    /** Counts a frame. {@code trueBand} is the {@link #band} of the truth. */
    void add(byte[] truth, boolean[] trueBand, byte[] given, Size size) {
        boolean[] givenBand = band(given, size);
        for (int at = 0; at < truth.length; at++) {
            if ((trueBand[at] || givenBand[at]) && (truth[at] & 255) != Dataset.VOID) {
                trueAreas[truth[at] & 255] += trueBand[at] ? 1 : 0;
                givenAreas[given[at] & 255] += givenBand[at] ? 1 : 0;
                intersections[truth[at] & 255] += trueBand[at] && givenBand[at] && truth[at] == given[at] ? 1 : 0;
            }
        }
    }

    /** In per cent, for a class that the truth holds. */
    double of(int id) {
        return 100.0 * intersections[id] / (trueAreas[id] + givenAreas[id] - intersections[id]);
    }

    /** In per cent, over the classes that the truth holds. */
    double mean() {
        return IntStream.range(0, Dataset.VOID)
                .filter(id -> trueAreas[id] > 0)
                .mapToDouble(this::of)
                .average()
                .orElseThrow();
    }
}
