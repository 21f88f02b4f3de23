package dev.saccade.engine.internal.motion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.scene.Drive;
import dev.saccade.scene.Picture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DenseInverseSearchTest {
    private static final Size SIZE = new Size(240, 180);

    private static byte[] crop(Picture picture, int left, int top, int brighter) {
        byte[] grey = new byte[SIZE.area()];
        for (int at = 0; at < grey.length; at++) {
            grey[at] = (byte) Math.min(
                    255,
                    (picture.bgr()[3 * ((top + at / 240) * picture.width() + left + at % 240) + 1] & 255) + brighter);
        }
        return grey;
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0", "1, 0, 0", "-5, 3, 10", "17, -9, 0"})
    void findsAShiftThroughAChangeOfExposure(int dx, int dy, int brighter) {
        Picture street = new Drive(1, 320, 240).at(0);
        DenseInverseSearch search = new DenseInverseSearch(SIZE);
        Flow flow = search.estimate(crop(street, 40, 30, 0), crop(street, 40 + dx, 30 + dy, brighter), Flow.zero(SIZE));
        double[] errors = IntStream.range(0, SIZE.area())
                .mapToDouble(at -> Math.hypot(flow.x()[at] - dx, flow.y()[at] - dy))
                .sorted()
                .toArray();
        assertThat(errors[errors.length * 3 / 4]).isLessThan(1);
        assertThat(search.residual().isSceneCut()).isFalse();
    }

    @Test
    void anotherStreetIsACut() {
        DenseInverseSearch search = new DenseInverseSearch(SIZE);
        search.estimate(
                crop(new Drive(1, 320, 240).at(0), 0, 0, 0),
                crop(new Drive(2, 320, 240).at(7), 70, 50, 0),
                Flow.zero(SIZE));
        assertThat(search.residual().isSceneCut()).isTrue();
    }
}
