package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.BadImageException;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SegmentationTest {
    private static final Budget BUDGET = Budget.parse("20%");

    private static byte[] decode(byte[] png) throws IOException {
        return ((DataBufferByte)
                        ImageIO.read(new ByteArrayInputStream(png)).getRaster().getDataBuffer())
                .getData();
    }

    private static byte[] panoramaPng() throws IOException {
        BufferedImage image = new BufferedImage(480, 360, BufferedImage.TYPE_3BYTE_BGR);
        image.getRaster().setDataElements(0, 0, 480, 360, Panorama.at(0));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageIO.write(image, "png", file);
        return file.toByteArray();
    }

    @Test
    void aFileAndItsPixelsGiveTheSameResultInBothFormsAndEachFormIsMadeOnce() throws IOException {
        List<Segmentation> results;
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT.withConfidence(true))) {
            results = List.of(
                    segmenter.segment(new CameraState("test"), panoramaPng(), BUDGET),
                    segmenter.segment(new CameraState("test"), Panorama.SIZE, Panorama.at(0), BUDGET));
            // A result must outlive the next frame, and the segmenter.
            segmenter.segment(new CameraState("other"), Panorama.SIZE, Panorama.at(50), BUDGET);
        }
        for (Segmentation result : results) {
            assertThat(Panorama.overlap(result, 0)).isGreaterThan(0.85);
            assertThat(result.labels())
                    .isSameAs(result.labels())
                    .isEqualTo(decode(results.get(0).maskPng()));
            assertThat(result.maskPng())
                    .isSameAs(result.maskPng())
                    .isEqualTo(results.get(0).maskPng());
            assertThat(result.confidence())
                    .isSameAs(result.confidence())
                    .isEqualTo(decode(results.get(1).confidencePng()));
        }
    }

    @Test
    void confidenceThatIsOffSaysHowToSwitchItOn() {
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT)) {
            Segmentation result = segmenter.segment(new CameraState("test"), Panorama.SIZE, Panorama.at(0), BUDGET);
            assertThat(result.hasConfidence()).isFalse();
            assertThatThrownBy(result::confidence)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("withConfidence(true)");
        }
    }

    @Test
    void aBadFrameThrowsTheEnginesOwnException() {
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT)) {
            CameraState camera = new CameraState("test");
            assertThatThrownBy(() -> segmenter.segment(camera, new byte[] {1, 2, 3}, BUDGET))
                    .isInstanceOf(BadImageException.class)
                    .hasMessageContaining("not a JPEG or PNG");
            assertThatThrownBy(() -> segmenter.segment(camera, Panorama.SIZE, new byte[3], BUDGET))
                    .isInstanceOf(BadImageException.class)
                    .hasMessageContaining("480x360");
        }
    }

    /** The first half of the pixels, along the longer side, is bright. */
    @ParameterizedTest
    @CsvSource({"1, 1", "3000, 2", "3, 2000"})
    void aFrameOfAnExtremeShapeIsLabelledAtItsOwnSize(int width, int height) {
        Size size = new Size(width, height);
        byte[] bgr = new byte[3 * size.area()];
        byte[] expected = new byte[size.area()];
        for (int at = 0; at < expected.length; at++) {
            if (width > height ? 2 * (at % width) < width : 2 * (at / width) < height) {
                expected[at] = 1;
                Arrays.fill(bgr, 3 * at, 3 * at + 3, (byte) 220);
            }
        }
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 2), Settings.DEFAULT)) {
            CameraState camera = new CameraState("test");
            for (int frame = 0; frame < 3; frame++) {
                byte[] labels = segmenter.segment(camera, size, bgr, BUDGET).labels();
                assertThat(labels).hasSameSizeAs(expected);
                assertThat(IntStream.range(0, labels.length)
                                .filter(at -> labels[at] != expected[at])
                                .count())
                        .isLessThanOrEqualTo(labels.length / 100);
            }
        }
    }
}
