package dev.saccade.bench;

import org.jspecify.annotations.Nullable;

/**
 * One method's result at one budget. Times are in milliseconds and fractions in per cent.
 *
 * @param flicker null for stills
 * @param onTime null unless the budget is a time
 * @param overheadMs the median time outside the model; null where it is not measured apart
 * @param withBoth frames on which Perturb-and-MAP and PROX-LP both ran
 */
public record Row(
        String method,
        String budget,
        Accuracy accuracy,
        @Nullable Double flicker,
        double meanMs,
        double p50Ms,
        double p99Ms,
        @Nullable Double onTime,
        @Nullable Double overheadMs,
        double observed,
        double withBoth) {}
