package dev.saccade.bench;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.OutputImage;
import dev.saccade.engine.probe.Stage;
import java.util.Map;
import java.util.Optional;

/**
 * What a method made of one frame. A whole sequence's outcomes are kept, so the images stay compressed.
 *
 * @param stagesMs empty if the method does not time its stages
 * @param observed the pixels put through the network, as a fraction of a whole-frame run's
 * @param expectedChange the fraction of the labels that the frame's chosen probes were expected to change
 * @param measuredChange the fraction that they did change
 */
record FrameOutcome(
        Size size,
        byte[] maskPng,
        Optional<byte[]> confidencePng,
        double totalMs,
        Map<Stage, Double> stagesMs,
        double observed,
        double expectedChange,
        double measuredChange) {

    /** For a method that expects nothing of its probes. */
    FrameOutcome(
            Size size,
            byte[] maskPng,
            Optional<byte[]> confidencePng,
            double totalMs,
            Map<Stage, Double> stagesMs,
            double observed) {
        this(size, maskPng, confidencePng, totalMs, stagesMs, observed, 0, 0);
    }

    byte[] labels() {
        return OutputImage.decode(maskPng);
    }

    byte[] confidence() {
        return OutputImage.decode(confidencePng.orElseThrow());
    }

    double msOutside(Stage stage) {
        return totalMs - stagesMs.getOrDefault(stage, 0.0);
    }

    /** Whether the mask was made with no new output of the network. */
    boolean usedNoNetwork() {
        return observed == 0;
    }

    /** The same mask, for a later frame that is not even decoded. */
    FrameOutcome held() {
        return new FrameOutcome(size, maskPng, Optional.empty(), 0, Map.of(), 0);
    }
}
