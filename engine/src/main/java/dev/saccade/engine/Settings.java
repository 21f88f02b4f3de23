package dev.saccade.engine;

import dev.saccade.engine.model.Tuning;
import dev.saccade.inference.active.Reward;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link Segmenter} works.
 *
 * @param select how regions are ranked for the network's attention
 * @param values Active MAP's T: the values drawn for each region's unary
 * @param repeats Active MAP's K: the samples that share each value
 * @param reuse whether labels are carried from frame to frame
 * @param polish whether PROX-LP runs
 * @param confidence whether each mask comes with a picture of its confidence
 * @param tuning weights to use instead of the model card's, if any
 */
public record Settings(
        Reward select,
        int values,
        int repeats,
        boolean reuse,
        boolean polish,
        boolean confidence,
        @Nullable Tuning tuning) {
    /** Everything on. A window sums over so many regions that a few samples rank it well. */
    public static final Settings DEFAULT = new Settings(Reward.ELC, 3, 1, true, true, false, null);

    /** These settings with another reward. The paper's own rewards compare groups of samples, so K is at least 3. */
    public Settings selecting(Reward reward) {
        boolean grouped = reward == Reward.ELC_LITERAL || reward == Reward.ERE;
        return new Settings(
                reward, values, grouped ? Math.max(3, repeats) : repeats, reuse, polish, confidence, tuning);
    }

    /** These settings with carrying and polish switched on or off. */
    public Settings with(boolean reusing, boolean polishing) {
        return new Settings(select, values, repeats, reusing, polishing, confidence, tuning);
    }

    /** These settings with confidence switched on or off. */
    public Settings withConfidence(boolean wanted) {
        return new Settings(select, values, repeats, reuse, polish, wanted, tuning);
    }

    /** These settings with other weights. */
    public Settings tuned(Tuning weights) {
        return new Settings(select, values, repeats, reuse, polish, confidence, weights);
    }
}
