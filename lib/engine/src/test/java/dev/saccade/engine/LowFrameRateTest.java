package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Under {@code auto}, frames that are far apart get the whole network, even from a model that is never sure. */
class LowFrameRateTest {
    private static final long SECOND = 1_000_000_000;
    private static final Size SIZE = Panorama.SIZE;
    private static final int FRAMES = 16;

    /** The mean share of the network that the frames get. A step of 0 says nothing about the frame rate. */
    private static double meanObserved(IntFunction<byte[]> frames, long stepNanos) {
        FakeNetwork network = new FakeNetwork(null, 2);
        network.logitGap = 1;
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            return IntStream.range(0, FRAMES)
                    .mapToDouble(frame -> segmenter
                            .segment(camera, SIZE, frames.apply(frame), Budget.parse("auto"), frame * stepNanos)
                            .observed())
                    .average()
                    .orElseThrow();
        }
    }

    /**
     * A bright sky over dim blocks that are new in every frame. The sky's contrast keeps that from being a scene cut.
     */
    private static byte[] dusk(int frame) {
        int[] blocks = new Random(frame).ints(SIZE.area(), 20, 70).toArray();
        byte[] bgr = new byte[3 * SIZE.area()];
        for (int at = 0; at < SIZE.area(); at++) {
            int y = at / SIZE.width();
            int grey = y < SIZE.height() / 4 ? 240 : blocks[y / 8 * SIZE.width() + at % SIZE.width() / 8];
            Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) grey);
        }
        return bgr;
    }

    @Test
    void aMovingCameraAtOneFrameASecondGetsNearlyWholeFramesAndAFastOneDoesNot() {
        assertThat(meanObserved(Panorama::at, SECOND)).isGreaterThan(0.9);
        assertThat(meanObserved(Panorama::at, SECOND / 15)).isLessThan(0.5);
    }

    @Test
    void framesThatTheFlowCannotFollowGetWholeFramesWithoutCaptureTimes() {
        assertThat(meanObserved(LowFrameRateTest::dusk, 0)).isGreaterThan(0.95);
    }
}
