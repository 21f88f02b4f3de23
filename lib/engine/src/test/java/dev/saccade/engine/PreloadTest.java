package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.probe.Budget;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreloadTest {
    /** A camera's whole state after some frames of a pan. */
    private static byte[] stateAfter(Consumer<Segmenter> preparation, Budget budget) {
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT)) {
            preparation.accept(segmenter);
            CameraState camera = new CameraState("test");
            for (int frame = 0; frame < 6; frame++) {
                segmenter.segment(camera, Panorama.SIZE, Panorama.at(4 * frame), budget);
            }
            return camera.toBytes();
        }
    }

    /** So a recording's masks do not depend on whether its processor expected live cameras too. */
    @ParameterizedTest
    @ValueSource(strings = {"auto", "20%"})
    void withoutADeadlineTheResultIsTheSameHoweverTheSegmenterWasPrepared(String text) {
        Budget budget = Budget.parse(text);
        byte[] unprepared = stateAfter(segmenter -> {}, budget);
        assertThat(stateAfter(Segmenter::preload, budget)).isEqualTo(unprepared);
        assertThat(stateAfter(Segmenter::timeNetwork, budget)).isEqualTo(unprepared);
    }
}
