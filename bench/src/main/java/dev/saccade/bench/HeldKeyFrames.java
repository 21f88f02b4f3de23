package dev.saccade.bench;

import dev.saccade.engine.CameraState;
import dev.saccade.engine.Segmentation;
import dev.saccade.engine.probe.Budget;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The plain model whenever the budget has saved up for it, and the same mask in between, at no cost. */
final class HeldKeyFrames implements Contender {
    private final Contender plain;
    private final double income;
    private double saved;
    private @Nullable CameraState keyCamera;
    private @Nullable Segmentation key;

    HeldKeyFrames(Contender plain, Budget budget, double wholeMs) {
        this.plain = plain;
        income = Contender.share(budget, wholeMs);
    }

    @Override
    public Segmentation segment(CameraState camera, byte[] image) {
        saved += income;
        // Five fifths must make a whole, whatever the rounding.
        if (key == null || !camera.equals(keyCamera) || saved > 0.999) {
            saved = Math.max(0, saved - 1);
            keyCamera = camera;
            key = plain.segment(camera, image);
            return key;
        }
        return new Segmentation(key.size(), key.maskPng(), null, 0, Map.of(), 0, 0, 0);
    }

    @Override
    public void close() {
        plain.close();
    }
}
