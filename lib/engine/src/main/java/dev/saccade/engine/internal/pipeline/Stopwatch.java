package dev.saccade.engine.internal.pipeline;

import dev.saccade.engine.probe.Stage;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Times one frame, and splits the time by {@link Stage} for the frame's timings record. */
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

    /** Converts a reading of the clock to milliseconds since the start. */
    double toElapsedMs(long nanos) {
        return (nanos - started) / 1e6;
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
