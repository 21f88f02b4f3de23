package dev.saccade.engine;

import dev.saccade.engine.model.Tuning;
import dev.saccade.inference.active.Reward;
import java.util.Optional;

/**
 * How a {@link Segmenter} works. Start from {@link #DEFAULT}, and change it with the {@code with} methods.
 *
 * @param select how superpixels are scored for probing
 * @param values Active MAP's T: the values drawn for each superpixel's unary
 * @param repeats Active MAP's K: the samples that share each value
 * @param reuse whether the belief is carried from frame to frame
 * @param polish whether PROX-LP runs
 * @param confidence whether each mask comes with its confidence
 * @param hintHistory whether each camera remembers its recent frames, so that a hint can be about one of them
 * @param detail whether probes may use a camera's own pixels, as far as the model's detail allows
 * @param tuning weights to use in place of the model's own
 */
public record Settings(
        Reward select,
        int values,
        int repeats,
        boolean reuse,
        boolean polish,
        boolean confidence,
        boolean hintHistory,
        boolean detail,
        Optional<Tuning> tuning) {
    /**
     * Reuse, polish, detail and the history for hints on, and confidence off.
     * A window covers so many superpixels that three samples score it well.
     */
    public static final Settings DEFAULT =
            new Settings(Reward.ELC, 3, 1, true, true, false, true, true, Optional.empty());

    /** Refuses a count of samples that is not positive. */
    public Settings {
        if (values < 1 || repeats < 1) {
            throw new IllegalArgumentException(
                    "Active MAP needs at least 1 value and 1 repeat, not " + values + " and " + repeats);
        }
    }

    /** With another reward. The paper's own rewards compare groups of samples, so they raise K to at least 3. */
    public Settings withSelection(Reward reward) {
        boolean grouped = reward == Reward.ELC_LITERAL || reward == Reward.ERE;
        return new Settings(
                reward,
                values,
                grouped ? Math.max(3, repeats) : repeats,
                reuse,
                polish,
                confidence,
                hintHistory,
                detail,
                tuning);
    }

    /** With another T and K. */
    public Settings withSampling(int newValues, int newRepeats) {
        return new Settings(select, newValues, newRepeats, reuse, polish, confidence, hintHistory, detail, tuning);
    }

    /** With the belief carried from frame to frame, or with each frame treated on its own. */
    public Settings withReuse(boolean on) {
        return new Settings(select, values, repeats, on, polish, confidence, hintHistory, detail, tuning);
    }

    /** With polish on or off. */
    public Settings withPolish(boolean on) {
        return new Settings(select, values, repeats, reuse, on, confidence, hintHistory, detail, tuning);
    }

    /** With {@link Segmentation#confidence} on or off. */
    public Settings withConfidence(boolean on) {
        return new Settings(select, values, repeats, reuse, polish, on, hintHistory, detail, tuning);
    }

    /**
     * With or without the recent frames that a hint can be about. Remembering one takes some time, and without them a
     * hint must be about the last frame.
     */
    public Settings withHintHistory(boolean on) {
        return new Settings(select, values, repeats, reuse, polish, confidence, on, detail, tuning);
    }

    /** With or without detail, for the cameras that have not been given a {@linkplain CameraState#setDetail choice}. */
    public Settings withDetail(boolean on) {
        return new Settings(select, values, repeats, reuse, polish, confidence, hintHistory, on, tuning);
    }

    /** With these weights in place of the model's own. */
    public Settings withTuning(Tuning weights) {
        return new Settings(
                select, values, repeats, reuse, polish, confidence, hintHistory, detail, Optional.of(weights));
    }
}
