package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.probe.Budget;
import java.awt.geom.Path2D;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ZoneTest {
    private static final Budget BUDGET = Budget.parse("auto");

    /** Corners at rising angles about the centre, so that no sides cross. */
    private static double[] star(Random random) {
        double[] xy = new double[2 * (4 + random.nextInt(20))];
        for (int i = 0; i < xy.length; i += 2) {
            double angle = 2 * Math.PI * (i + random.nextDouble()) / xy.length;
            double radius = 0.05 + 0.45 * random.nextDouble();
            xy[i] = 0.5 + radius * Math.cos(angle);
            xy[i + 1] = 0.5 + radius * Math.sin(angle);
        }
        return xy;
    }

    private static int[] countPlainly(Segmentation result, double... xy) {
        Path2D outline = new Path2D.Double();
        outline.moveTo(xy[0], xy[1]);
        for (int i = 2; i < xy.length; i += 2) {
            outline.lineTo(xy[i], xy[i + 1]);
        }
        Size size = result.size();
        int[] pixels = new int[256];
        for (int at = 0; at < size.area(); at++) {
            int row = at / size.width();
            if (outline.contains((at % size.width() + 0.5) / size.width(), (row + 0.5) / size.height())) {
                pixels[result.labels()[at] & 255]++;
            }
        }
        return pixels;
    }

    private static byte[] png(byte[] bgr) throws IOException {
        BufferedImage image = new BufferedImage(480, 360, BufferedImage.TYPE_3BYTE_BGR);
        image.getRaster().setDataElements(0, 0, 480, 360, bgr);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageIO.write(image, "png", file);
        return file.toByteArray();
    }

    @Test
    void countsAreThoseOfTheMasksPixelsAlsoWhenAMaskIsReusedOrItsWorkspaceHasMovedOn() throws IOException {
        List<Segmentation> results = new ArrayList<>();
        try (Segmenter segmenter = new Segmenter(new FakeNetwork(null, 3), Settings.DEFAULT)) {
            CameraState camera = new CameraState("test");
            for (int position : new int[] {0, 0, 0, 0, 4, 8}) {
                results.add(segmenter.segment(camera, png(Panorama.at(position)), BUDGET));
            }
            results.add(segmenter.segment(new CameraState("other"), new Size(360, 480), Panorama.at(50), BUDGET));
        }
        Random random = new Random(1);
        double[] shared = star(random);
        Zone forAllSizes = Zone.of(shared);
        assertThat(IntStream.of(results.get(0).countPixels()).filter(count -> count > 0))
                .hasSize(2);
        for (Segmentation result : results) {
            assertThat(result.countPixels()).isEqualTo(countPlainly(result, 0, 0, 1, 0, 1, 1, 0, 1));
            assertThat(result.countPixels(forAllSizes)).isEqualTo(countPlainly(result, shared));
            double[] own = star(random);
            assertThat(result.countPixels(Zone.of(own))).isEqualTo(countPlainly(result, own));
        }
    }

    @Test
    void zonesThatShareASideShareNoPixelEvenWhereItRunsThroughTheirCentres() {
        Size size = new Size(100, 100);
        int pixels = 0;
        for (Zone half : List.of(Zone.of(0, 0, 1, 0, 1, 1), Zone.of(0, 0, 1, 1, 0, 1, 0, 0))) {
            int[] spans = half.spans(size);
            for (int i = 0; i < spans.length; i += 3) {
                pixels += spans[i + 2] - spans[i + 1];
            }
        }
        assertThat(pixels).isEqualTo(size.area());
    }

    @ParameterizedTest
    @CsvSource({
        "0 0 1 1, 3 to 256 corners",
        "0 0 640 0 640 480, divide pixels",
        "0 0 1 0 NaN 1, from 0 to 1",
        "0 0 1 0 0 1 1 1, sides cross",
        "0.1 0.1 0.2 0.2 0.7 0.7, enclose nothing"
    })
    void aPolygonThatIsNoZoneIsRefused(String corners, String message) {
        double[] xy = Arrays.stream(corners.split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        assertThatThrownBy(() -> Zone.of(xy)).hasMessageContaining(message);
    }
}
