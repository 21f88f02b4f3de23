package dev.saccade.bench;

import org.jspecify.annotations.Nullable;

/**
 * One method's result at one budget: each figure is the mean over its seeds. Times are in milliseconds and fractions in
 * per cent.
 *
 * @param matchedShare the share budget that gave the method Saccade's mean time; null if it ran at the budget itself
 * @param miouSd the sample standard deviation over the seeds; null for one seed, as is {@code boundaryIouSd}
 * @param flicker null for stills
 * @param cpuMs the mean CPU time of a frame, background work included
 * @param timeRatio {@code meanMs} over that of the plain model
 * @param onTime null unless the budget is a time
 * @param overheadMs the median time outside the model; null where it is not measured apart
 * @param noNetwork the frames whose mask used no new output of the network
 * @param noNetworkMs the median time of those frames after decoding; null if there were none
 */
public record Row(
        String method,
        String budget,
        @Nullable Double matchedShare,
        int seeds,
        Accuracy accuracy,
        @Nullable Double miouSd,
        double boundaryIou,
        @Nullable Double boundaryIouSd,
        @Nullable Double flicker,
        double meanMs,
        double p50Ms,
        double p99Ms,
        double cpuMs,
        double timeRatio,
        @Nullable Double onTime,
        @Nullable Double overheadMs,
        double observed,
        double noNetwork,
        @Nullable Double noNetworkMs) {}
