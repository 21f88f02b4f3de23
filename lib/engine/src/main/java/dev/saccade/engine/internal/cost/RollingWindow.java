package dev.saccade.engine.internal.cost;

import java.util.Arrays;

/** The most recent values of a measurement, and their quantiles. */
public final class RollingWindow {
    /** Enough values to show the spread, and few enough that a burst of load is soon forgotten. */
    private static final int CAPACITY = 16;
    /** Need not be higher: when a step overruns its forecast, polish and the safety margin absorb it. */
    private static final double FORECAST_QUANTILE = 0.75;

    private final double[] ring = new double[CAPACITY];
    private final double[] sorted = new double[CAPACITY];
    private long count;

    /** Starts empty. Until a value is added, every quantile is {@code initialGuess}. */
    public RollingWindow(double initialGuess) {
        sorted[0] = initialGuess;
    }

    /** Adds a value, and drops the oldest if the window is full. */
    public void add(double value) {
        ring[(int) (count++ % CAPACITY)] = value;
        System.arraycopy(ring, 0, sorted, 0, size());
        Arrays.sort(sorted, 0, size());
    }

    private int size() {
        return (int) Math.max(1, Math.min(count, CAPACITY));
    }

    /** The value that this fraction of the window lies at or below. */
    private double quantile(double fraction) {
        return sorted[(int) (fraction * (size() - 1))];
    }

    /** The typical value. */
    public double median() {
        return quantile(0.5);
    }

    /** The value on a quiet machine: a low quantile. */
    double best() {
        return quantile(0.1);
    }

    /**
     * A cautious prediction: an upper quantile, or the lower of the last two values if both exceed it, as when load
     * rises.
     */
    public double forecast() {
        double latest =
                count < 2 ? 0 : Math.min(ring[(int) ((count - 1) % CAPACITY)], ring[(int) ((count - 2) % CAPACITY)]);
        return Math.max(quantile(FORECAST_QUANTILE), latest);
    }
}
