package dev.saccade.label;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.model.Compute;
import dev.saccade.engine.model.ModelInfo;
import dev.saccade.engine.model.Network;
import dev.saccade.engine.model.OnnxNetwork;
import dev.saccade.engine.model.Scores;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Detail in photographs, with a network whose second class is the bright things that are over four pixels wide. */
class PhotographDetailTest {
    private static final Network BRIGHT = new Network() {
        @Override
        public ModelInfo info() {
            return ModelInfo.builder("bright", List.of("dark", "bright"))
                    .workingPixels(160 * 120)
                    .detail(4)
                    .build();
        }

        @Override
        public Runner runner() {
            return request -> {
                byte[] bgr = request.pixels();
                float[] logits = new float[2 * request.inputSize().area()];
                for (int at = 2; at < bgr.length / 3 - 2; at++) {
                    logits[bgr.length / 3 + at] = (Math.min(bgr[3 * at - 6] & 255, bgr[3 * at + 6] & 255) - 190) / 8f;
                }
                return Optional.of(new Scores(Scores.Kind.LOGITS, request.inputSize(), 2, logits));
            };
        }
    };

    /** The bright bar is four pixels wide at the working size. */
    @ParameterizedTest
    @ValueSource(strings = {"png", "jpg", "bmp"})
    void whatIsTooSmallAtTheWorkingSizeIsFoundUnlessDetailIsOff(String format, @TempDir Path folder) throws Exception {
        BufferedImage image = new BufferedImage(1280, 960, BufferedImage.TYPE_3BYTE_BGR);
        for (int y = 400; y < 480; y++) {
            for (int x = 792; x < 824; x++) {
                image.setRGB(x, y, 0xFFFFFF);
            }
        }
        Path file = folder.resolve("photo." + format);
        ImageIO.write(image, format, file.toFile());
        for (boolean detail : new boolean[] {true, false}) {
            try (PhotographSegmenter segmenter = new PhotographSegmenter(BRIGHT, detail, 1L << 30)) {
                byte[] png = ((PhotographSegmenter.Mask) segmenter.segment(file)).png();
                assertThat(ImageIO.read(new ByteArrayInputStream(png))
                                .getRaster()
                                .getSample(808, 440, 0))
                        .isEqualTo(detail ? 1 : 0);
            }
        }
    }

    @Test
    void aModelWithoutDetailKeepsTheDigestThatEarlierJournalsName() throws IOException {
        try (OnnxNetwork street = OnnxNetwork.bundled(Compute.ONE_CORE)) {
            assertThat(List.of(
                            ModelDigest.of(street, Optional.empty(), true),
                            ModelDigest.of(street, Optional.empty(), false)))
                    .containsOnly("1eda56b122b97e627b4ee2d60a535529");
        }
    }
}
