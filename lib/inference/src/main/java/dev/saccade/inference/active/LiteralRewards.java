package dev.saccade.inference.active;

/**
 * The paper's two rewards (section 5.1). For each value of a region's unary, the K samples that share it stand
 * for the distribution of labellings after observing that value.
 */
final class LiteralRewards {
    private final ActiveMapSettings settings;
    private final int[] unsettled;
    private final int[] group;
    private final int[] votes;
    /** By count c out of K: {@code -(c / K) log(c / K)}. */
    private final float[] entropy;

    LiteralRewards(ActiveMapSettings settings, int regions, int mostLabels) {
        this.settings = settings;
        unsettled = new int[regions];
        group = new int[settings.repeats()];
        votes = new int[mostLabels];
        entropy = new float[settings.repeats() + 1];
        for (int count = 1; count < entropy.length; count++) {
            double share = (double) count / settings.repeats();
            entropy[count] = (float) (-share * StrictMath.log(share));
        }
    }

    /** Overwrites the scores. Regions on which every sample agrees with the MAP add nothing, and are passed over. */
    void score(Samples samples, int[] map, float[] scores) {
        int count = 0;
        for (int region = 0; region < map.length; region++) {
            if (samples.dissent(region, map[region]) > 0) {
                unsettled[count++] = region;
            }
        }
        for (int region = 0; region < map.length; region++) {
            float total = 0;
            for (int value = 0; value < settings.values(); value++) {
                for (int sample = 0, found = 0; found < group.length; sample++) {
                    if (samples.value(sample, region) == value) {
                        group[found++] = sample;
                    }
                }
                for (int i = 0; i < count; i++) {
                    total += rewardAt(samples, unsettled[i], map[unsettled[i]]);
                }
            }
            scores[region] = total / settings.values();
        }
    }

    /** One region's part of the reward: whether the group's commonest label is new, or minus its entropy. */
    private float rewardAt(Samples samples, int region, int current) {
        for (int sample : group) {
            votes[samples.label(sample, region)]++;
        }
        int toBeat = votes[current];
        boolean changed = false;
        float residual = 0;
        for (int sample : group) {
            int label = samples.label(sample, region);
            changed |= votes[label] > toBeat;
            residual += entropy[votes[label]];
            votes[label] = 0;
        }
        return settings.reward() == Reward.ERE ? -residual : changed ? 1 : 0;
    }
}
