package dev.saccade.bench;

import java.util.Arrays;

/** Counts of true class against given class. */
final class Confusion {
    private final long[][] counts = new long[256][256];

    void add(byte[] truth, byte[] given) {
        for (int at = 0; at < truth.length; at++) {
            counts[truth[at] & 255][given[at] & 255]++;
        }
    }

    /** The means are over the classes that the truth holds. */
    Accuracy accuracy() {
        double right = 0;
        double all = 0;
        double recalls = 0;
        double overlaps = 0;
        int present = 0;
        for (int id = 0; id < Dataset.VOID; id++) {
            long truly = Arrays.stream(counts[id]).sum();
            long given = 0;
            for (int other = 0; other < Dataset.VOID; other++) {
                given += counts[other][id];
            }
            if (truly > 0) {
                present++;
                all += (double) truly;
                right += (double) counts[id][id];
                recalls += (double) counts[id][id] / truly;
                overlaps += (double) counts[id][id] / (truly + given - counts[id][id]);
            }
        }
        if (present == 0) {
            throw new IllegalArgumentException("every label is void");
        }
        return new Accuracy(100 * right / all, 100 * recalls / present, 100 * overlaps / present);
    }
}
