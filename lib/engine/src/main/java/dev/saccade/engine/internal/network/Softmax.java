package dev.saccade.engine.internal.network;

import dev.saccade.engine.internal.belief.PackedCell;
import dev.saccade.engine.internal.kernel.ScoreKey;

/** Turns a pixel's three best logits into a {@linkplain PackedCell packed cell}, at a model's temperature. */
final class Softmax {
    /** Entries of the table of exp(-x) for each unit of x. */
    private static final int STEPS = 64;
    /** A class whose softened logit is this far below the best has a probability too small for a cell to store. */
    private static final float NEGLIGIBLE_GAP = 4.4f;

    /** It ends in a zero, at the negligible gap. */
    private static final float[] EXP_TABLE = new float[(int) (NEGLIGIBLE_GAP * STEPS) + 1];

    static {
        for (int i = 0; i < EXP_TABLE.length - 1; i++) {
            EXP_TABLE[i] = (float) StrictMath.exp(-(double) i / STEPS);
        }
    }

    private final float stepsPerLogit;

    Softmax(float temperature) {
        stepsPerLogit = STEPS / temperature;
    }

    /**
     * The cell for three {@link ScoreKey}s in descending order.
     *
     * @param probabilities whether the scores are probabilities, and not logits
     */
    long cell(int first, int second, int third, boolean probabilities) {
        float best = logit(ScoreKey.score(first), probabilities);
        float secondSteps = (best - logit(ScoreKey.score(second), probabilities)) * stepsPerLogit;
        // In most pixels one class is far ahead. A score that is NaN, as that of no class is, counts for nothing too.
        if (!(secondSteps < EXP_TABLE.length - 1) || second == ScoreKey.NONE) {
            return PackedCell.entry(ScoreKey.id(first), PackedCell.CERTAIN, 0);
        }
        float thirdSteps = (best - logit(ScoreKey.score(third), probabilities)) * stepsPerLogit;
        return PackedCell.of(
                ScoreKey.id(first),
                1,
                ScoreKey.id(second),
                weight(secondSteps),
                ScoreKey.id(third),
                third == ScoreKey.NONE ? 0 : weight(thirdSteps));
    }

    private static float weight(float steps) {
        return EXP_TABLE[Math.max(0, Math.min(EXP_TABLE.length - 1, (int) steps))];
    }

    static float logit(float score, boolean isProbability) {
        return isProbability ? FastLog.of(score) : score;
    }
}
