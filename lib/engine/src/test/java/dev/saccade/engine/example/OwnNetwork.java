package dev.saccade.engine.example;

import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.Scores;
import java.util.List;
import java.util.Optional;

/** A source of unaries with no ONNX: a pixel is vegetation if it is greener than it is red or blue. */
public final class OwnNetwork implements Network {
    private static final ModelInfo INFO = ModelInfo.builder("excess-green-1", List.of("other", "vegetation"))
            // The rule looks at one pixel at a time, so a window's edge is as good as its middle.
            .contextPixels(0)
            .temperature(1)
            .build();

    @Override
    public ModelInfo info() {
        return INFO;
    }

    @Override
    public Runner runner() {
        return request -> {
            if (request.deadline().remainingNanos() < 0) {
                return Optional.empty();
            }
            byte[] bgr = request.pixels();
            int area = request.inputSize().area();
            // One plane of logits for each class. That of "other" stays 0.
            float[] logits = new float[2 * area];
            for (int at = 0; at < area; at++) {
                int excessGreen = (bgr[3 * at + 1] & 255) - Math.max(bgr[3 * at] & 255, bgr[3 * at + 2] & 255);
                logits[area + at] = 0.5f * (excessGreen - 6);
            }
            return Optional.of(new Scores(Scores.Kind.LOGITS, request.inputSize(), 2, logits));
        };
    }
}
