package dev.saccade.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.model.Calibration;
import dev.saccade.engine.model.Tuning;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScoringTest {
    @Test
    void accuracyLeavesOutVoidAndAbsentClasses() {
        Confusion confusion = new Confusion();
        confusion.add(new byte[] {0, 0, 0, 1, -1}, new byte[] {0, 0, 1, 1, 2});
        assertThat(confusion.accuracy())
                .usingRecursiveComparison()
                .withComparatorForType(new org.assertj.core.util.DoubleComparator(0.01), Double.class)
                .isEqualTo(new Accuracy(75, 83.33, 58.33));
    }

    @Test
    void anOverconfidentModelGetsASlopeUnderOne() {
        Reliability reliability = new Reliability();
        Random random = new Random(1);
        byte[] labels = new byte[200_000];
        byte[] confidence = new byte[labels.length];
        for (int at = 0; at < labels.length; at++) {
            double logOdds = 4 * random.nextDouble();
            confidence[at] = (byte) Math.round(255 / (1 + Math.exp(-logOdds)));
            labels[at] = (byte) (random.nextDouble() < 1 / (1 + Math.exp(-logOdds / 2)) ? 0 : 1);
        }
        reliability.add(new byte[labels.length], labels, confidence);
        assertThat(reliability.error()).isBetween(9.0, 13.0);
        assertThat(reliability.fit(Calibration.NONE).slope()).isCloseTo(0.5f, within(0.03f));
    }

    @Test
    void theTunerClimbsEachWeight() {
        assertThat(Tuner.search(
                        new Tuning(1, 1, 1),
                        weights ->
                                -Math.abs(weights.smoothness() - 2) - Math.abs(weights.sigma() - 1) - weights.polish()))
                .isEqualTo(new Tuning(2, 1, 0.25f));
    }

    @Test
    void aPalettesIndicesAreTheLabelsAndAStrayIdIsNamed(@TempDir Path folder) throws IOException {
        BufferedImage image = new BufferedImage(3, 1, BufferedImage.TYPE_BYTE_INDEXED);
        image.getRaster().setPixels(0, 0, 3, 1, new int[] {1, 4, 9});
        ImageIO.write(image, "png", folder.resolve("a.png").toFile());
        List<Dataset.Sample> samples = Dataset.pair(List.of(Path.of("a.jpg")), folder);
        Size size = new Size(3, 1);
        assertThat(new Dataset(samples, Set.of(9)).truth(samples.get(0), size, 5))
                .containsExactly(1, 4, 255);
        assertThatThrownBy(() -> new Dataset(samples, Set.of(255)).truth(samples.get(0), size, 5))
                .hasMessageContaining("--void 9");
        assertThatThrownBy(() -> new Dataset(samples, Set.of(9)).truth(samples.get(0), new Size(4, 1), 5))
                .hasMessageContaining("is 3x1");
    }

    @Test
    void aChartKeepsNamesAsText() {
        Chart chart = new Chart();
        chart.add("<b>&", 1, 1);
        assertThat(chart.toSvg("t", "x", "y")).contains("&lt;b>&amp;").doesNotContain("NaN");
    }
}
