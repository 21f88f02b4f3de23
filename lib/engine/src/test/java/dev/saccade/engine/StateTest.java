package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.saccade.engine.hint.Hint;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import dev.saccade.scene.Drive;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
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
        return camera.toBytes();
    }

    private static final byte[] STATE = stateAfterTwoFrames(2);

    @Test
    void itsSizeDoesNotGrowWithTheClasses() {
        assertThat((double) stateAfterTwoFrames(255).length)
                .isCloseTo(STATE.length, withinPercentage(5))
                .isLessThan(500_000);
    }

    /** The file was written by release 0.1.0, after three generated frames of 64x48 and a hint. */
    @Test
    void versionTwoOpensWhole() throws IOException {
        byte[] released;
        try (InputStream in = StateTest.class.getResourceAsStream("state-version-2.bin")) {
            released = in.readAllBytes();
        }
        CameraState camera = CameraState.fromBytes(ByteBuffer.wrap(released));
        byte[] stored = camera.toBytes();
        assertThat(released[0]).isEqualTo((byte) 2);
        // Later versions add the bit depth after the first 17 bytes. The belief follows unchanged, up to the hint's 20
        // bytes.
        assertThat(Arrays.copyOfRange(stored, 1, 17)).isEqualTo(Arrays.copyOfRange(released, 1, 17));
        assertThat(Arrays.copyOfRange(stored, 18, released.length - 19))
                .isEqualTo(Arrays.copyOfRange(released, 17, released.length - 20));
        assertThat(CameraState.fromBytes(stored).hints()).isEqualTo(camera.hints());
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT)) {
            segmenter.segment(
                    camera, new Size(64, 48), new Drive(1, 64, 48).at(0.1).bgr(), BUDGET);
        }
        assertThat(camera.hints()).map(Hint::id).containsExactly("kept");
    }

    @Test
    void aVersionThatNoReleaseWroteIsRefusedByItsNumber() {
        byte[] state = STATE.clone();
        state[0] = 3;
        assertThatThrownBy(() -> CameraState.fromBytes(state)).hasMessageContaining("version 3");
    }

    private static byte[] greyPng(int frame, int type, double gain) throws IOException {
        BufferedImage image = new BufferedImage(480, 360, type);
        byte[] bgr = Panorama.at(frame);
        for (int at = 0; at < 480 * 360; at++) {
            image.getRaster().setSample(at % 480, at / 480, 0, (int) ((bgr[3 * at] & 255) * gain));
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ImageIO.write(image, "png", out);
        return out.toByteArray();
    }

    @Test
    void aTwelveBitCameraMatchesItsEightBitTwinThroughARestoreAndADarkFrame() throws IOException {
        CameraState eight = new CameraState("test");
        CameraState twelve = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT)) {
            for (int frame = 0; frame < 2; frame++) {
                // Taken alone, the second frame would fit in 10 bits, and its square would be bright.
                double gain = frame == 0 ? 1 : 0.25;
                Budget budget = Budget.parse("100%");
                byte[] expected = segmenter
                        .segment(eight, greyPng(frame, BufferedImage.TYPE_BYTE_GRAY, gain), budget)
                        .labels();
                byte[] actual = segmenter
                        .segment(twelve, greyPng(frame, BufferedImage.TYPE_USHORT_GRAY, 16 * gain), budget)
                        .labels();
                assertThat(actual).isEqualTo(expected);
                twelve = CameraState.fromBytes(ByteBuffer.wrap(twelve.toBytes()));
                assertThat(twelve.bitDepth().bits()).isEqualTo(12);
            }
        }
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

    private static final Size SMALL = new Size(96, 64);
    private static final Drive SMALL_DRIVE = new Drive(1, 96, 64);
    private static final byte[] SMALL_STATE = smallState();

    private static byte[] smallState() {
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT)) {
            segmenter.segment(camera, SMALL, SMALL_DRIVE.at(0).bgr(), BUDGET);
            segmenter.segment(camera, SMALL, SMALL_DRIVE.at(0.03).bgr(), BUDGET);
        }
        camera.addHint(Hint.of("one", 1, 0.2f, 0.2f), 0);
        return camera.toBytes();
    }

    @Property(tries = 400, seed = "9")
    void aDamagedStateIsRefusedOrGivesMasksOfTheModelsClasses(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] damaged = Arrays.copyOf(
                SMALL_STATE, random.nextInt(5) > 0 ? SMALL_STATE.length : 1 + random.nextInt(SMALL_STATE.length));
        // The header and the superpixels' centres are at the start, and the hints at the end.
        int span = Math.min(damaged.length, List.of(60, 400, 30, damaged.length).get(random.nextInt(4)));
        int at = random.nextInt(span);
        damaged[span == 30 ? damaged.length - 1 - at : at] = (byte) random.nextInt();
        CameraState camera;
        try {
            camera = CameraState.fromBytes(damaged);
        } catch (IllegalArgumentException refused) {
            assertThat(refused.getMessage()).containsAnyOf("state", "hint");
            return;
        }
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT)) {
            for (double seconds : new double[] {0.06, 0.09}) {
                byte[] labels = segmenter
                        .segment(camera, SMALL, SMALL_DRIVE.at(seconds).bgr(), BUDGET)
                        .labels();
                assertThat(IntStream.range(0, labels.length)
                                .map(i -> labels[i] & 255)
                                .max()
                                .orElseThrow())
                        .isLessThan(3);
            }
        }
        assertThat(CameraState.fromBytes(camera.toBytes()).toBytes()).isEqualTo(camera.toBytes());
    }

    @Test
    void aHeaderLeavesTheStateAfterItUnchanged() {
        byte[] withHeader = CameraState.fromBytes(STATE).toBytes(5);
        assertThat(Arrays.copyOfRange(withHeader, 5, withHeader.length)).isEqualTo(STATE);
    }
}
