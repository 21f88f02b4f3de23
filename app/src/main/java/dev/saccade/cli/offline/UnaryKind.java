package dev.saccade.cli.offline;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

/** What the values in an array of unaries mean. Arrays here are pixels by labels. */
enum UnaryKind {
    /** Lower is likelier. pydensecrf's unaries, which are negative log probabilities, are costs. */
    COSTS,
    PROBABILITIES,
    /** Higher is likelier. Log probabilities are logits. */
    LOGITS;

    /** Stands in for a probability of zero; float32 softmax cannot tell anything much smaller from it. */
    private static final double MIN_PROBABILITY = 1e-30;
    /** Allows for float16's rounding, and for pydensecrf's clipping of small probabilities. */
    private static final double SUM_TOLERANCE = 0.01;

    /**
     * The kind, if every pixel holds probabilities, their logarithms or their negative logarithms. Other values do not
     * tell: negated logits are valid costs, and logits may all be positive.
     */
    static Optional<UnaryKind> detect(float[] values, int labels) {
        if (labels == 1 || areDistributions(values, labels, cost -> Math.exp(-cost))) {
            return Optional.of(COSTS);
        }
        if (areDistributions(values, labels, probability -> probability)) {
            return Optional.of(PROBABILITIES);
        }
        return areDistributions(values, labels, Math::exp) ? Optional.of(LOGITS) : Optional.empty();
    }

    private static boolean areDistributions(float[] values, int labels, DoubleUnaryOperator toProbability) {
        for (int first = 0; first < values.length; first += labels) {
            double sum = 0;
            for (int i = first; i < first + labels; i++) {
                double probability = toProbability.applyAsDouble(values[i]);
                if (!(probability >= 0)) {
                    return false;
                }
                sum += probability;
            }
            if (Math.abs(sum - 1) >= SUM_TOLERANCE) {
                return false;
            }
        }
        return true;
    }

    /** Overwrites values of this kind with their costs. */
    void toCosts(Path file, float[] values, int labels) {
        if (this == PROBABILITIES) {
            negativeLog(file, values);
        } else if (this == LOGITS) {
            negativeLogSoftmax(values, labels);
        }
    }

    private static void negativeLog(Path file, float[] values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] < 0 || values[i] > 1 + SUM_TOLERANCE) {
                throw new IllegalArgumentException(file + " holds " + values[i]
                        + ", which is not a probability; give --logits or --costs in place of --probabilities");
            }
            values[i] = (float) -Math.log(Math.max(MIN_PROBABILITY, values[i]));
        }
    }

    /** Normalised, so that logits give the energy that their softmax does. */
    private static void negativeLogSoftmax(float[] values, int labels) {
        for (int first = 0; first < values.length; first += labels) {
            double max = Double.NEGATIVE_INFINITY;
            for (int i = first; i < first + labels; i++) {
                max = Math.max(max, values[i]);
            }
            double sum = 0;
            for (int i = first; i < first + labels; i++) {
                sum += Math.exp(values[i] - max);
            }
            double logSum = Math.log(sum);
            for (int i = first; i < first + labels; i++) {
                values[i] = (float) (max - values[i] + logSum);
            }
        }
    }
}
