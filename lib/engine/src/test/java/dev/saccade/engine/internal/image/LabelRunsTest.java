package dev.saccade.engine.internal.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.codec.OutputImage;
import dev.saccade.media.MaskPngEncoder;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class LabelRunsTest {
    @Property(tries = 100, seed = "2")
    void aScaledImageHasEachPixelsNearestValueInItsRunsAndInItsFile(@ForAll long seed) {
        Random random = new Random(seed);
        Size from = new Size(1 + random.nextInt(20), 1 + random.nextInt(9));
        Size to = new Size(1 + random.nextInt(90), 1 + random.nextInt(40));
        byte[] pixels = new byte[from.area()];
        for (int at = 0; at < pixels.length; at++) {
            pixels[at] = (byte) (85 * random.nextInt(4));
        }
        AxisInterpolation across = new AxisInterpolation(from.width(), to.width());
        AxisInterpolation down = new AxisInterpolation(from.height(), to.height());
        byte[] expected = new byte[to.area()];
        for (int at = 0; at < expected.length; at++) {
            expected[at] = pixels[down.nearest(at / to.width()) * from.width() + across.nearest(at % to.width())];
        }

        LabelRuns scaled = LabelRuns.scaled(new GreyImage(from, pixels), to);

        assertThat(scaled.toPixels()).isEqualTo(expected);
        assertThat(OutputImage.decode(new MaskPngEncoder().encode(to.width(), scaled.rows())))
                .isEqualTo(expected);
    }
}
