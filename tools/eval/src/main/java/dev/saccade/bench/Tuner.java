package dev.saccade.bench;

import dev.saccade.engine.model.Tuning;
import java.util.function.ToDoubleFunction;

/** Searches the smoothness weight, sigma and the polish weight, one at a time, for the best mIoU. */
public final class Tuner {
    /** Each weight is tried at these multiples of where it starts. */
    private static final float[] FACTORS = {0.25f, 0.5f, 2, 4};

    private Tuner() {}

    /** Returns the best weights found; the start itself unless some beat it. */
    public static Tuning search(Tuning start, ToDoubleFunction<Tuning> miou) {
        Tuning best = start;
        double bestScore = miou.applyAsDouble(start);
        for (int weight = 0; weight < 3; weight++) {
            Tuning centre = best;
            for (float factor : FACTORS) {
                Tuning trial = new Tuning(
                        centre.smoothness() * (weight == 0 ? factor : 1),
                        centre.sigma() * (weight == 1 ? factor : 1),
                        centre.polish() * (weight == 2 ? factor : 1));
                double score = miou.applyAsDouble(trial);
                if (score > bestScore) {
                    bestScore = score;
                    best = trial;
                }
            }
        }
        return best;
    }
}
