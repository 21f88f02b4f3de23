package dev.saccade.inference.active;

import java.util.Random;
import java.util.SplittableRandom;

/**
 * Perturb-and-MAP samples that all regions share (the paper's section 5.2): each unknown unary takes T values,
 * each in K of the T K samples, in an order of its own.
 */
final class Samples {
    /** Noise is read from this table at random places, since drawing it would cost more than the graph cuts. */
    private static final float[] GAUSSIAN = new float[8192];
    /** Samples start from the MAP, and a second sweep changes too few labels to alter a ranking. */
    private static final int SWEEPS = 1;

    static {
        Random random = new Random(1);
        for (int i = 0; i < GAUSSIAN.length; i += 2) {
            GAUSSIAN[i] = (float) random.nextGaussian();
            GAUSSIAN[GAUSSIAN.length - 1 - i] = -GAUSSIAN[i];
        }
    }

    private final ActiveMapSettings settings;
    private final AlphaExpansion expansion;
    /** By sample, then region: the label, and which of the T values the unary had. */
    private final int[][] labels;

    private final int[][] valueOf;
    private final int[][] noiseAt;
    private final float[][] perturbed;

    Samples(ActiveMapSettings settings, AlphaExpansion expansion, int regions, int mostLabels) {
        this.settings = settings;
        this.expansion = expansion;
        labels = new int[settings.samples()][regions];
        valueOf = new int[settings.samples()][regions];
        noiseAt = new int[settings.values()][regions];
        perturbed = new float[mostLabels][regions];
    }

    void draw(Unaries unaries, int[] map, SplittableRandom random) {
        float[] deviations = unaries.deviations();
        for (int region = 0; region < map.length; region++) {
            for (int[] places : noiseAt) {
                places[region] = random.nextInt(GAUSSIAN.length - perturbed.length);
            }
            for (int sample = 0; sample < labels.length; sample++) {
                int swap = random.nextInt(sample + 1);
                valueOf[sample][region] = valueOf[swap][region];
                valueOf[swap][region] = sample % settings.values();
            }
        }
        for (int sample = 0; sample < labels.length; sample++) {
            int[] values = valueOf[sample];
            for (int label = 0; label < unaries.labelCount(); label++) {
                float[] means = unaries.means()[label];
                float[] costs = perturbed[label];
                for (int region = 0; region < map.length; region++) {
                    costs[region] =
                            means[region] + deviations[region] * GAUSSIAN[noiseAt[values[region]][region] + label];
                }
            }
            System.arraycopy(map, 0, labels[sample], 0, map.length);
            expansion.minimise(perturbed, unaries.labelCount(), settings.smoothness(), labels[sample], SWEEPS);
        }
    }

    int count() {
        return labels.length;
    }

    int label(int sample, int region) {
        return labels[sample][region];
    }

    /** Which of its T values a region's unary had in a sample. */
    int value(int sample, int region) {
        return valueOf[sample][region];
    }

    /** The share of the samples in which a region's label is not this one. */
    float dissent(int region, int label) {
        int count = 0;
        for (int[] sample : labels) {
            count += sample[region] != label ? 1 : 0;
        }
        return (float) count / labels.length;
    }

    boolean alwaysAlike(int one, int other) {
        for (int[] sample : labels) {
            if (sample[one] != sample[other]) {
                return false;
            }
        }
        return true;
    }
}
