package dev.saccade.bench;

import java.util.Arrays;

/** Counts of true class against given class. */
final class Confusion {
    private final long[][] counts = new long[256][256];

    void add(byte[] truth, byte[] given) {
        // Counting whole runs is several times faster than adding to the same counter for each pixel.
        for (int start = 0, end; start < truth.length; start = end) {
            end = start + 1;
            while (end < truth.length && truth[end] == truth[start] && given[end] == given[start]) {
                end++;
            }
            counts[truth[start] & 255][given[start] & 255] += end - start;
        }
    }

    /** The number of pixels whose true class is this. */
    long trueArea(int id) {
        return Arrays.stream(counts[id]).sum();
    }

    /** A class's intersection over union, in per cent. */
    double iou(int id) {
        long givenArea = 0;
        for (int other = 0; other < Dataset.VOID; other++) {
            givenArea += counts[other][id];
        }
        return 100.0 * counts[id][id] / (trueArea(id) + givenArea - counts[id][id]);
    }

    /** The means are over the classes that the truth holds. */
    Accuracy accuracy() {
        double right = 0;
        double all = 0;
        double recalls = 0;
        double ious = 0;
        int present = 0;
        for (int id = 0; id < Dataset.VOID; id++) {
            long area = trueArea(id);
            if (area > 0) {
                present++;
                all += (double) area;
                right += (double) counts[id][id];
                recalls += (double) counts[id][id] / area;
                ious += iou(id);
            }
        }
        if (present == 0) {
            throw new IllegalArgumentException("every label is void");
        }
        return new Accuracy(100 * right / all, 100 * recalls / present, ious / present);
    }
}
