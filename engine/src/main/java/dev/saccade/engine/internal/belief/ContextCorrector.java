package dev.saccade.engine.internal.belief;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.motion.ChangedTiles;
import java.util.Arrays;

/**
 * Corrects a window's observation for its lack of context. Seen through a small window, the road around a car may look
 * like a building, and the car would then trail a halo of that class. A workspace for one thread.
 *
 * <p>Such an error has two marks: the belief has less of the class in the window, and the class spreads over
 * <em>trusted</em> cells, whose labels are sure and whose pixels have not changed. A new object seldom has the second.
 * A class with both may not replace the label of those cells' class. If it is plainly that class misread, and that
 * class is the window's background, it is renamed throughout the window. Either way it is taken where the flow has lost
 * track of that class, as it has under a new object.
 */
final class ContextCorrector {
    private static final int CLASSES = 256;

    /** Out of 255. */
    private static final int MIN_TRUSTED_PROBABILITY = 160;

    /** A cell with at most this variance has been seen at about full resolution. */
    private static final int MAX_FINE_VARIANCE = 5 * Belief.VARIANCE_UNIT / 2;

    /** Fewer trusted cells than this, of every second one along each side, prove nothing. */
    private static final int MIN_TRUSTED = 8;

    /** A class is suspect if this fraction of its cells are trusted ones of another class. */
    private static final float SUSPECT_FRACTION = 0.15f;

    /** From this fraction it is plainly misread. The blurred outline of a person who walked in reached a quarter. */
    private static final float MISREAD_FRACTION = 0.3f;

    /** A class is not suspect if the belief has more than this fraction as many cells of it as the window gives it. */
    private static final float MAX_BELIEVED_FRACTION = 0.75f;

    /** In cells. A class that reaches this far on every side of a cell would have shown in a coarse look too. */
    private static final int BROAD_RADIUS = 4;

    private final CellBlender blender = new CellBlender();

    // Counts of cells by class: in the belief, in the observation, and trusted ones that the observation contradicts.
    private final int[] believed = new int[CLASSES];
    private final int[] observed = new int[CLASSES];
    private final int[] trusted = new int[CLASSES];

    // By observed class: Boyer and Moore's majority vote for the believed class of those trusted cells.
    private final int[] leader = new int[CLASSES];
    private final int[] lead = new int[CLASSES];

    /** Edits the observation's cells in place. */
    void correct(Observation observation, Posterior prior, ChangedTiles changed) {
        count(observation, prior, changed);
        int background = 0;
        for (int label = 1; label < CLASSES; label++) {
            background = believed[label] > believed[background] ? label : background;
        }
        for (int label = 0; label < CLASSES; label++) {
            if (trusted[label] < Math.max(MIN_TRUSTED, SUSPECT_FRACTION * observed[label])
                    || believed[label] > MAX_BELIEVED_FRACTION * observed[label]) {
                continue;
            }
            if (trusted[label] >= MISREAD_FRACTION * observed[label] && leader[label] == background) {
                rename(observation, prior, label, background);
            } else {
                keepBelief(observation, prior, label, leader[label]);
            }
        }
    }

    private void count(Observation observation, Posterior prior, ChangedTiles changed) {
        Arrays.fill(believed, 0);
        Arrays.fill(observed, 0);
        Arrays.fill(trusted, 0);
        Arrays.fill(lead, 0);
        Box box = observation.box();
        for (int y = box.top(); y < box.bottom(); y += 2) {
            for (int x = box.left(); x < box.right(); x += 2) {
                int at = y * prior.size().width() + x;
                int seen = PackedCell.label(observation.cells()[(y - box.top()) * box.width() + x - box.left()], 0);
                int held = PackedCell.label(prior.cells()[at], 0);
                observed[seen]++;
                believed[held]++;
                if (seen != held
                        && PackedCell.probability(prior.cells()[at], 0) >= MIN_TRUSTED_PROBABILITY
                        && !changed.contains(x, y)
                        && isWellKnown(prior.variance()[at] & 255, observation, x - box.left(), y - box.top())) {
                    trusted[seen]++;
                    leader[seen] = lead[seen] == 0 ? held : leader[seen];
                    lead[seen] += leader[seen] == held ? 1 : -1;
                }
            }
        }
    }

    /**
     * A coarse look may have missed a thin object, but not a broad one. {@code x} and {@code y} are within the window.
     */
    private static boolean isWellKnown(int variance, Observation observation, int x, int y) {
        if (variance <= MAX_FINE_VARIANCE || variance >= Belief.LOST_VARIANCE) {
            return variance <= MAX_FINE_VARIANCE;
        }
        long[] cells = observation.cells();
        int width = observation.box().width();
        int at = y * width + x;
        long left = cells[at - Math.min(BROAD_RADIUS, x)];
        long right = cells[at + Math.min(BROAD_RADIUS, width - 1 - x)];
        long above = cells[at - width * Math.min(BROAD_RADIUS, y)];
        long below = cells[at + width * Math.min(BROAD_RADIUS, observation.box().height() - 1 - y)];
        long cell = cells[at];
        return PackedCell.label((cell ^ left) | (cell ^ right) | (cell ^ above) | (cell ^ below), 0) == 0;
    }

    private void rename(Observation observation, Posterior prior, int seen, int background) {
        Box box = observation.box();
        long[] cells = observation.cells();
        for (int y = box.top(), from = 0; y < box.bottom(); y++) {
            for (int x = box.left(), at = y * prior.size().width() + x; x < box.right(); x++, at++, from++) {
                if (PackedCell.label(prior.cells()[at], 0) != background
                        || (prior.variance()[at] & 255) < Belief.LOST_VARIANCE) {
                    cells[from] = renamed(cells[from], seen, background);
                }
            }
        }
    }

    private long renamed(long cell, int from, int to) {
        long renamed = 0;
        for (int rank = 0; rank < PackedCell.RANKS; rank++) {
            int label = PackedCell.label(cell, rank);
            renamed |= PackedCell.entry(label == from ? to : label, PackedCell.probability(cell, rank), rank);
        }
        return renamed == cell ? cell : blender.merge(renamed);
    }

    private static void keepBelief(Observation observation, Posterior prior, int seen, int held) {
        Box box = observation.box();
        for (int y = box.top(), from = 0; y < box.bottom(); y++) {
            for (int x = box.left(), at = y * prior.size().width() + x; x < box.right(); x++, at++, from++) {
                if (PackedCell.label(observation.cells()[from], 0) == seen
                        && PackedCell.label(prior.cells()[at], 0) == held
                        && (prior.variance()[at] & 255) < Belief.LOST_VARIANCE) {
                    observation.cells()[from] = prior.cells()[at];
                }
            }
        }
    }
}
