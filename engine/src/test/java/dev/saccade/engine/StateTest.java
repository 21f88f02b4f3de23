package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.probe.Budget;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StateTest {
    private static final Budget BUDGET = Budget.parse("10%");

    private static byte[] stateAfterTwoFrames(int classes) {
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, classes), Settings.DEFAULT)) {
            segmenter.segment(camera, Panorama.SIZE, Panorama.at(0), BUDGET);
            segmenter.segment(camera, Panorama.SIZE, Panorama.at(1), BUDGET);
        }
        camera.addHint(Hint.of("one", 1, 0.2f, 0.2f), 0);
        return camera.toBytes(0);
    }

    private static final byte[] STATE = stateAfterTwoFrames(2);

    @Test
    void itsSizeDoesNotGrowWithTheClasses() {
        assertThat((double) stateAfterTwoFrames(255).length)
                .isCloseTo(STATE.length, withinPercentage(5))
                .isLessThan(500_000);
    }

    @Test
    void anotherModelStartsAfresh() {
        CameraState camera = CameraState.fromBytes(ByteBuffer.wrap(STATE));
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 9), Settings.DEFAULT)) {
            Segmentation result = segmenter.segment(camera, Panorama.SIZE, Panorama.at(2), BUDGET);
            assertThat(result.samples()).isZero();
            assertThat(result.labels()).containsOnly(0, 8);
        }
    }

    @Property(tries = 200, seed = "9")
    void damagedBytesAreRefusedOrReadButNeverCrash(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] damaged = random.nextBoolean() ? STATE.clone() : Arrays.copyOf(STATE, 1 + random.nextInt(STATE.length));
        damaged[random.nextInt(random.nextBoolean() ? Math.min(60, damaged.length) : damaged.length)] =
                (byte) random.nextInt();
        try {
            assertThat(CameraState.fromBytes(ByteBuffer.wrap(damaged)).toBytes(0).length)
                    .isLessThanOrEqualTo(damaged.length + 64);
        } catch (IllegalArgumentException refused) {
            assertThat(refused.getMessage()).containsAnyOf("state", "hint");
        }
    }

    @Test
    void aHintIsCarriedFromItsFrameFollowsItsObjectSurvivesARestoreAndIsUndone() {
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT)) {
            for (int frame = 0; frame <= 20; frame++) {
                segmenter.segment(camera, Panorama.SIZE, Panorama.at(frame), BUDGET);
            }
            camera.addHint(Hint.of("mine", 1, 330 / 480f, 0.5f), 20);
            camera = CameraState.fromBytes(ByteBuffer.wrap(camera.toBytes(0)));
            byte[] labels = null;
            for (int frame = 21; frame <= 30; frame++) {
                labels = segmenter
                        .segment(camera, Panorama.SIZE, Panorama.at(frame), BUDGET)
                        .labels();
            }
            assertThat(camera.hints().get(0).x() * 480).isCloseTo(240, within(6f));
            assertThat(labels[180 * 480 + 240]).isOne();
            assertThat(labels[180 * 480 + 330]).isZero();

            camera.undoHint("mine");
            assertThat(segmenter
                            .segment(camera, Panorama.SIZE, Panorama.at(31), BUDGET)
                            .labels())
                    .doesNotContain(1);
        }
    }
}
