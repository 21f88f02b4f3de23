package dev.saccade.bench;

import dev.saccade.engine.probe.Stage;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/**
 * One pass of a method over a data set, before its masks are scored.
 *
 * @param cpuMs the mean CPU time of a frame, background work included
 */
record Playback(List<FrameOutcome> outcomes, double cpuMs) {
    double meanMs() {
        return totalsMs().average().orElseThrow();
    }

    double quantileMs(double fraction) {
        return quantile(totalsMs(), fraction).orElseThrow();
    }

    double percentWithin(double deadlineMs) {
        return 100.0 * totalsMs().filter(ms -> ms <= deadlineMs).count() / outcomes.size();
    }

    /** The median time outside the model; empty if some frame's stages were not timed. */
    Optional<Double> overheadMs() {
        return outcomes.stream().anyMatch(outcome -> outcome.stagesMs().isEmpty())
                ? Optional.empty()
                : quantile(outcomes.stream().mapToDouble(outcome -> outcome.msOutside(Stage.MODEL)), 0.5);
    }

    /** The pixels put through the network, in per cent of the plain model's. */
    double percentObserved() {
        return 100 * outcomes.stream().mapToDouble(FrameOutcome::observed).sum() / outcomes.size();
    }

    double percentWithoutNetwork() {
        return 100.0 * outcomes.stream().filter(FrameOutcome::usedNoNetwork).count() / outcomes.size();
    }

    /** The median time after decoding of the frames that used no network; empty if there were none. */
    Optional<Double> withoutNetworkMs() {
        return quantile(
                outcomes.stream()
                        .filter(FrameOutcome::usedNoNetwork)
                        .mapToDouble(outcome -> outcome.msOutside(Stage.DECODE)),
                0.5);
    }

    private DoubleStream totalsMs() {
        return outcomes.stream().mapToDouble(FrameOutcome::totalMs);
    }

    private static Optional<Double> quantile(DoubleStream values, double fraction) {
        double[] sorted = values.sorted().toArray();
        return sorted.length == 0
                ? Optional.empty()
                : Optional.of(sorted[(int) Math.ceil(fraction * sorted.length) - 1]);
    }
}
