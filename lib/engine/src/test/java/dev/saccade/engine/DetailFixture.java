package dev.saccade.engine;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.network.InferenceThreads;
import dev.saccade.engine.internal.network.ManualExecutor;
import dev.saccade.engine.internal.pipeline.PriceController;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.probe.Budget;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** One {@link Plaza} camera and its segmenter, anew for each test. */
abstract class DetailFixture {
    static final Budget AUTO = Budget.parse("auto");

    /** The time within which docs/concepts.md says that a recording's whole view has been seen in detail. */
    static final int EXPLORING_FRAMES = 30;

    static final Box NEAR = new Box(200, 300, 220, 330);

    Plaza.Blurred network;
    Segmenter segmenter;
    CameraState camera = new CameraState("plaza");

    @BeforeEach
    void start() {
        start(Plaza.describe(), Settings.DEFAULT);
    }

    void start(ModelInfo.Builder model, Settings settings) {
        close();
        network = new Plaza.Blurred(model);
        segmenter = new Segmenter(
                network,
                settings,
                new InferenceThreads(new ManualExecutor(), 1),
                true,
                new PriceController(),
                network.clock::get,
                warning -> {});
        segmenter.timeNetwork();
        network.requests.clear();
    }

    @AfterEach
    void close() {
        if (segmenter != null) {
            segmenter.close();
        }
    }

    Segmentation show(byte[] bgr, Budget budget) {
        return segmenter.segment(camera, Plaza.SIZE, bgr, budget);
    }

    Segmentation hold(byte[] bgr, int frames) {
        return Stream.generate(() -> show(bgr, AUTO))
                .limit(frames)
                .reduce((first, second) -> second)
                .orElseThrow();
    }

    long fineRequests() {
        return network.requests.stream()
                .filter(request -> request.frame().size().equals(Plaza.SIZE))
                .count();
    }

    static Box walker(int frame) {
        return new Box(600 + 2 * frame, 400, 16, 44);
    }
}
