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
 * @param ranBothMethods whether Perturb-and-MAP and PROX-LP both ran
 */
record FrameOutcome(
        Size size,
        byte[] maskPng,
        Optional<byte[]> confidencePng,
        double totalMs,
        Map<Stage, Double> stagesMs,
        double observed,
        boolean ranBothMethods) {
    byte[] labels() {
        return OutputImage.decode(maskPng);
    }

    byte[] confidence() {
        return OutputImage.decode(confidencePng.orElseThrow());
    }

    /** The same mask, charged with another time and another amount of the network. */
    FrameOutcome chargedWith(double newTotalMs, double newObserved) {
        return new FrameOutcome(size, maskPng, Optional.empty(), newTotalMs, Map.of(), newObserved, false);
    }
}
