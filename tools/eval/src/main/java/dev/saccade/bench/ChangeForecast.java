package dev.saccade.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The change of labels that probes were expected to make, beside the change that they made, over the frames that chose
 * a probe.
 *
 * @param expectedPercent of a frame's labels, on average; likewise {@code measuredPercent}
 * @param correlation Pearson's, from frame to frame; NaN if either did not vary
 */
public record ChangeForecast(int frames, double expectedPercent, double measuredPercent, double correlation) {
    static ChangeForecast of(List<FrameOutcome> outcomes) {
        List<FrameOutcome> probed =
                outcomes.stream().filter(frame -> frame.expectedChange() > 0).toList();
        double expected = mean(probed, FrameOutcome::expectedChange);
        double measured = mean(probed, FrameOutcome::measuredChange);
        double covariance =
                mean(probed, frame -> (frame.expectedChange() - expected) * (frame.measuredChange() - measured));
        double variances = mean(probed, frame -> Math.pow(frame.expectedChange() - expected, 2))
                * mean(probed, frame -> Math.pow(frame.measuredChange() - measured, 2));
        return new ChangeForecast(probed.size(), 100 * expected, 100 * measured, covariance / Math.sqrt(variances));
    }

    private static double mean(List<FrameOutcome> frames, ToDoubleFunction<FrameOutcome> value) {
        return frames.stream().mapToDouble(value).average().orElse(0);
    }
}
