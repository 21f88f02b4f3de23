package dev.saccade.engine.probe;

import java.util.Arrays;

/** The last few values of a measurement. */
public final class Recent {
    /** Enough to see the spread, and soon rid of a busy spell. */
    private static final int KEPT = 16;

    /** A stage that runs past its forecast eats into polish, and then into the slack, before a frame is late. */
    private static final double QUANTILE = 0.75;

    private final double[] ring = new double[KEPT];
    private final double[] sorted = new double[KEPT];
    private final double guess;
    private long count;

    /** Answers with a guess until it has a value. */
    public Recent(double guess) {
        this.guess = guess;
    }

    /** Adds a value, and forgets the oldest. */
    public void add(double value) {
        ring[(int) (count++ % KEPT)] = value;
    }

    /** The value that this share of those kept lie at or below. */
    public double quantile(double share) {
        int size = (int) Math.min(count, KEPT);
        System.arraycopy(ring, 0, sorted, 0, size);
        Arrays.sort(sorted, 0, size);
        return size == 0 ? guess : sorted[(int) (share * (size - 1))];
    }

    /**
     * A cautious forecast: an upper quantile, or more if the last two values both were, as when a busy spell starts.
     */
    public double forecast() {
        double latest = count < 2 ? 0 : Math.min(ring[(int) ((count - 1) % KEPT)], ring[(int) ((count - 2) % KEPT)]);
        return Math.max(quantile(QUANTILE), latest);
    }
}
