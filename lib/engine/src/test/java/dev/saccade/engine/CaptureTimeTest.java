package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.probe.Budget;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A moving view is observed once, and then only carried, so its confidence shows how fast the variance grows. */
class CaptureTimeTest {
    private static final Budget NO_PROBES = Budget.parse("0.01%");
    private static final long SECOND = 1_000_000_000;

    private final Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT.withConfidence(true));

    @AfterEach
    void close() {
        segmenter.close();
    }

    /** The camera is stored and restored between frames, as a processor's may be. */
    private int confidenceAfter(int frames, long stepNanos) {
        CameraState camera = new CameraState("test");
        long startNanos = 1_700_000_000 * SECOND;
        Segmentation result = segmenter.segment(camera, Panorama.SIZE, Panorama.at(0), new Budget.Full(), startNanos);
        for (int frame = 1; frame <= frames; frame++) {
            camera = CameraState.fromBytes(camera.toBytes());
            result = segmenter.segment(
                    camera, Panorama.SIZE, Panorama.at(frame), NO_PROBES, startNanos + frame * stepNanos);
        }
        return result.confidence()[0] & 255;
    }

    @Test
    void aSlowCameraLosesConfidenceByTheSecondAndNotByTheFrame() {
        int tenSecondsAtOneFps = confidenceAfter(10, SECOND);
        assertThat(tenSecondsAtOneFps).isLessThan(confidenceAfter(10, SECOND / 30) - 10);
        assertThat(tenSecondsAtOneFps).isLessThan(confidenceAfter(10, SECOND / 2));
    }

    @ParameterizedTest
    @ValueSource(longs = {SECOND / 15, SECOND / 120, 0, -SECOND})
    void aFastCameraOrAClockThatDoesNotAdvanceIsTreatedAsIfItHadNoCaptureTimes(long stepNanos) {
        CameraState untimed = new CameraState("test");
        CameraState timed = new CameraState("test");
        for (int frame = 0; frame < 4; frame++) {
            segmenter.segment(untimed, Panorama.SIZE, Panorama.at(frame), NO_PROBES);
            segmenter.segment(timed, Panorama.SIZE, Panorama.at(frame), NO_PROBES, frame * stepNanos);
        }
        assertThat(variance(timed)).isEqualTo(variance(untimed));
    }

    private static byte[] variance(CameraState camera) {
        return camera.history().temporalState().orElseThrow().belief().variance();
    }
}
