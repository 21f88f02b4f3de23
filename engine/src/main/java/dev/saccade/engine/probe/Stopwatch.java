package dev.saccade.engine.probe;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** One frame's clock, split by stage. */
public final class Stopwatch {
    private final LongSupplier nanoClock;
    private final long started;
    private final Map<Stage, Double> stages = new EnumMap<>(Stage.class);
    private double lapped;

    /** Starts now. */
    public Stopwatch(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        started = nanoClock.getAsLong();
    }

    /** Milliseconds since the start. */
    public double elapsedMs() {
        return (nanoClock.getAsLong() - started) / 1e6;
    }

    /** The clock's reading at a time into the frame. */
    long nanosAt(double milliseconds) {
        return started + (long) (1e6 * milliseconds);
    }

    /** Charges the time since the last lap to a stage, and returns it. */
    public double lap(Stage stage) {
        double lap = elapsedMs() - lapped;
        lapped += lap;
        stages.merge(stage, lap, Double::sum);
        return lap;
    }

    /** Milliseconds up to the last lap. */
    public double totalMs() {
        return lapped;
    }

    /** Milliseconds by stage. */
    public Map<Stage, Double> stagesMs() {
        return Collections.unmodifiableMap(stages);
    }
}
