package dev.saccade.bench;

import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** Finds the share budget at which a method takes a given mean time, by the secant method. */
final class ShareSearch {
    /** About how much two passes at the same share differ in time. */
    static final double TOLERANCE = 0.03;
    /** Time is nearly linear in the share, so more passes than this would only chase noise. */
    static final int MAX_PASSES = 4;
    /** In per cent. At this share the network is a negligible part of any method's time. */
    static final double MIN_PERCENT = 0.5;
    /** Noise can give two passes any slope, so it is kept within this factor of the expected one. */
    private static final double MAX_SLOPE_FACTOR = 2;

    private ShareSearch() {}

    /** A pass, and the share in per cent at which it was made. */
    record Match<T>(double percent, T pass) {}

    /**
     * Returns the pass whose time came nearest the target.
     *
     * @param wholeMs the plain model's time, which is about what a share of 100% adds
     * @param play makes a pass at a share in per cent
     */
    static <T> Match<T> find(
            double targetMs, double firstPercent, double wholeMs, DoubleFunction<T> play, ToDoubleFunction<T> meanMs) {
        double expectedSlope = wholeMs / 100;
        double slope = expectedSlope;
        double percent = allowed(firstPercent);
        Match<T> best = new Match<>(percent, play.apply(percent));
        double error = meanMs.applyAsDouble(best.pass()) - targetMs;
        double bestError = Math.abs(error);
        for (int passes = 1; passes < MAX_PASSES && bestError > TOLERANCE * targetMs; passes++) {
            double nextPercent = allowed(percent - error / slope);
            if (nextPercent == percent) {
                break;
            }
            T pass = play.apply(nextPercent);
            double nextError = meanMs.applyAsDouble(pass) - targetMs;
            if (Math.abs(nextError) < bestError) {
                best = new Match<>(nextPercent, pass);
                bestError = Math.abs(nextError);
            }
            double measuredSlope = (nextError - error) / (nextPercent - percent);
            slope = Math.max(
                    expectedSlope / MAX_SLOPE_FACTOR, Math.min(expectedSlope * MAX_SLOPE_FACTOR, measuredSlope));
            percent = nextPercent;
            error = nextError;
        }
        return best;
    }

    /** Rounded to a tenth, so that the share that is shown is the one that ran. */
    private static double allowed(double percent) {
        return Math.round(10 * Math.max(MIN_PERCENT, Math.min(100, percent))) / 10.0;
    }
}
