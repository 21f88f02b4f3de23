package dev.saccade.engine;

import static dev.saccade.engine.Plaza.DISTANT;
import static dev.saccade.engine.Plaza.found;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.internal.detail.DetailFormat;
import dev.saccade.engine.probe.Budget;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.Test;

/** A camera's detail, stored and restored. */
class DetailStateTest extends DetailFixture {
    @Test
    void aRestoredCameraGivesTheSameMasksOnAnotherSegmenter() {
        Segmenter first = segmenter;
        segmenter = null;
        start();
        CameraState restored = new CameraState("plaza");
        try (first) {
            for (int frame = 0; frame < 45; frame++) {
                byte[] bgr = Plaza.with(
                        DISTANT, walker(Math.min(frame, 35)), new Box(100 + 5 * Math.min(frame, 35), 300, 150, 300));
                // Another camera in between must leave nothing in the workspaces.
                segmenter.segment(new CameraState("other"), Plaza.SIZE, Plaza.with(NEAR), Budget.parse("10%"));
                restored = CameraState.fromBytes(restored.toBytes());
                assertThat(Arrays.mismatch(
                                segmenter
                                        .segment(restored, Plaza.SIZE, bgr, AUTO)
                                        .labels(),
                                first.segment(camera, Plaza.SIZE, bgr, AUTO).labels()))
                        .as("frame %d", frame)
                        .isEqualTo(-1);
            }
        }
        assertThat(restored.toBytes()).isEqualTo(camera.toBytes());
    }

    @Test
    void soDoesOneWhoseCameraPansAndComesToRest() {
        // At this working size a frame affords the windows that let a view settle.
        start(Plaza.describe().workingPixels(400 * 225), Settings.DEFAULT);
        byte[] scene = Plaza.with(DISTANT, NEAR);
        CameraState restored = new CameraState("plaza");
        for (int frame = 0; frame < 75; frame++) {
            int panned = 3 * 6 * Math.max(0, Math.min(5, frame - 55));
            byte[] bgr = Arrays.copyOfRange(scene, panned, panned + scene.length);
            restored = CameraState.fromBytes(restored.toBytes());
            assertThat(segmenter.segment(restored, Plaza.SIZE, bgr, AUTO).observed())
                    .as("frame %d", frame)
                    .isEqualTo(show(bgr, AUTO).observed());
        }
        assertThat(restored.toBytes()).isEqualTo(camera.toBytes());
    }

    @Test
    void aDamagedStateIsRefusedOrStillRuns() {
        byte[] bgr = Plaza.with(DISTANT, NEAR);
        show(bgr, new Budget.Full());
        byte[] stored = camera.toBytes();
        assertThatThrownBy(() -> CameraState.fromBytes(Arrays.copyOf(stored, stored.length - 1)))
                .hasMessageContaining("cut short");
        int detailBytes = DetailFormat.length(
                camera.history().temporalState().orElseThrow().detail().orElseThrow());

        SplittableRandom random = new SplittableRandom(1);
        int refused = 0;
        for (int trial = 0; trial < 40; trial++) {
            byte[] damaged = stored.clone();
            damaged[stored.length - detailBytes + (trial < 10 ? trial : random.nextInt(detailBytes))] ^=
                    (byte) (1 + random.nextInt(255));
            try {
                camera = CameraState.fromBytes(damaged);
            } catch (IllegalArgumentException e) {
                refused++;
                continue;
            }
            assertThat(Arrays.stream(
                                    show(Plaza.with(DISTANT, NEAR, walker(0)), AUTO)
                                            .countPixels(),
                                    0,
                                    2)
                            .sum())
                    .isEqualTo(Plaza.SIZE.area());
        }
        assertThat(refused).isBetween(1, 39);
    }

    @Test
    void aStateThatWasStoredAtAnotherDetailIsExploredAnew() {
        start(Plaza.describe().detail(1.5f), Settings.DEFAULT);
        // At that detail the box is under 4 of the 12 pixels that the network averages, and it needs about 5.
        Box thin = new Box(900, 200, 10, 40);
        assertThat(found(hold(Plaza.with(thin), 10), thin)).isZero();
        assertThat(camera.history().temporalState().orElseThrow().detail()).isPresent();
        camera = CameraState.fromBytes(camera.toBytes());
        start();
        assertThat(found(hold(Plaza.with(thin), EXPLORING_FRAMES), thin)).isGreaterThan(0.7);
    }

    @Test
    void theStoredDetailGrowsWithTheSceneAndNotWithTheFrame() {
        ToIntFunction<byte[]> detailBytes = bgr -> {
            camera = new CameraState("plaza");
            show(bgr, new Budget.Full());
            return DetailFormat.length(
                    camera.history().temporalState().orElseThrow().detail().orElseThrow());
        };
        int empty = detailBytes.applyAsInt(Plaza.with());
        assertThat(empty).isLessThan(Plaza.SIZE.area() / 80);
        assertThat(detailBytes.applyAsInt(Plaza.with(DISTANT))).isBetween(empty + 1, 2 * empty);
    }
}
