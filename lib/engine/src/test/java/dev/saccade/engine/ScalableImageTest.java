package dev.saccade.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.engine.image.Box;
import dev.saccade.engine.image.ScalableImage;
import dev.saccade.engine.image.Size;
import dev.saccade.engine.internal.image.WorkingFrame;
import dev.saccade.engine.probe.Budget;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A frame that scales its boxes alone is asked for no more pixels than the engine uses. */
class ScalableImageTest {
    private static final Size GRID = Panorama.SIZE.half();

    private final List<Size> asked = new ArrayList<>();

    private ScalableImage panorama(int frame, Size size) {
        return new ScalableImage() {
            @Override
            public Size size() {
                return size;
            }

            @Override
            public boolean scalesBoxesAlone() {
                return true;
            }

            @Override
            public void scaleTo(Size wanted, byte[] bgr) {
                scaleTo(Box.of(size), wanted, bgr);
            }

            @Override
            public void scaleTo(Box box, Size wanted, byte[] bgr) {
                asked.add(wanted);
                try (WorkingFrame pixels = new WorkingFrame()) {
                    pixels.load(Panorama.SIZE, Panorama.at(frame), source -> size);
                    System.arraycopy(pixels.crop(box, wanted, false), 0, bgr, 0, 3 * wanted.area());
                }
            }
        };
    }

    @ParameterizedTest
    @CsvSource({"480, 360", "801, 601", "1604, 1203"})
    void onlyTheGridAndTheProbesAreScaled(int width, int height) {
        FakeNetwork network = new FakeNetwork(null, 2);
        Size size = new Size(width, height);
        CameraState camera = new CameraState("test");
        try (Segmenter segmenter = new Segmenter(network, Settings.DEFAULT)) {
            byte[] labels = new byte[0];
            for (int frame = 0; frame < 12; frame++) {
                labels = segmenter
                        .segment(camera, panorama(frame, size), Budget.parse("20%"), OptionalLong.empty())
                        .labels();
            }
            int wrong = 0;
            for (int at = 0; at < labels.length; at++) {
                boolean truly = Panorama.inSquare(at % width * 480 / width, at / width * 360 / height, 11);
                wrong += truly == (labels[at] != 0) ? 0 : 1;
            }
            // The square is 5.7% of the frame.
            assertThat((double) wrong / labels.length).isLessThan(0.005);
        }
        assertThat(asked).filteredOn(GRID::equals).hasSize(12);
        assertThat(asked.stream().filter(each -> !each.equals(GRID)))
                .isNotEmpty()
                .containsExactlyElementsOf(network.calls)
                .doesNotContain(Panorama.SIZE);
    }
}
